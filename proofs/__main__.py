from proofs.cli import run_program

run_program()
