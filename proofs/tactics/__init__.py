"""Writing, displaying and rechecking derivations. Untrusted: the kernel checks every step."""
