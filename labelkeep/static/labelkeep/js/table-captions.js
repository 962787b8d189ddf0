// Gives each cell its column's heading, which admin.css shows beside it when a narrow screen stacks the cells.
for (const table of document.querySelectorAll("#content table:has(thead)")) {
  const captions = [...table.tHead.rows[0].cells].map((cell) => (cell.querySelector(".text") ?? cell).textContent.trim());
  for (const cell of table.querySelectorAll("tbody tr > *")) {
    if (cell.colSpan === 1) cell.dataset.caption = captions[cell.cellIndex];
  }
}
