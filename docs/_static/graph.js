// Highlights the transitive dependencies of the hovered or focused theorem, or else of the URL's target.
for (const graph of document.querySelectorAll(".graph")) {
  const rows = [...graph.querySelectorAll(".rows > p")];
  const highlightDependencies = (rowIndex) => {
    rows[rowIndex].classList.add("active");
    for (const arc of graph.querySelectorAll(`[data-dependent="${rowIndex}"]`)) {
      arc.classList.add("active");
      highlightDependencies(arc.dataset.lemma);
    }
  };
  const selectRow = (row) => {
    graph.querySelectorAll(".active").forEach((element) => element.classList.remove("active"));
    if (row) highlightDependencies(rows.indexOf(row));
  };
  const selectTargetRow = () => selectRow(rows.find((row) => `#${row.id}` === location.hash));
  // Not pointerenter: it also fires when a page opens under a stationary pointer.
  for (const type of ["pointermove", "focusin"]) {
    for (const row of rows) row.addEventListener(type, () => selectRow(row));
  }
  for (const type of ["pointerleave", "focusout"]) graph.addEventListener(type, selectTargetRow);
  addEventListener("hashchange", selectTargetRow);
  selectTargetRow();
}
