const NUMBER = /^[-+]?\d*\.?\d+(e[-+]?\d+)?( ± \S+)?†?$/;

function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of heading.parentElement.cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const text = (row) => row.cells[heading.cellIndex].textContent;
  const compare = (a, b) => {
    const [x, y] = [a, b].map((cell) => (NUMBER.test(cell) ? parseFloat(cell) : NaN));
    if (isNaN(x) && isNaN(y)) return sign * a.localeCompare(b, "en", { numeric: true });
    // Among numbers, failed and absent values stay last in both directions.
    return isNaN(x) || isNaN(y) ? isNaN(x) - isNaN(y) : sign * (x - y);
  };
  body.append(...[...body.rows].sort((a, b) => compare(text(a), text(b))));
}

// Row labels stay in view. Where they would cover half of it, the first cell shows them all.
function pinLabels(table) {
  const room = table.parentElement.clientWidth;
  if (!room) return;
  table.classList.remove("compact");
  const labels = [...table.tHead.querySelectorAll(".label")];
  let left = 0;
  labels.forEach((label, at) => {
    table.style.setProperty(`--left${at}`, `${left}px`);
    left += label.getBoundingClientRect().width;
  });
  if (left < room / 2 || table.offsetWidth <= room) return;
  for (const row of table.rows) {
    const texts = [...row.cells].slice(1, labels.length).map((cell) => cell.textContent);
    if (texts.length) row.cells[0].dataset.more = ` · ${texts.join(" · ")}`;
  }
  table.classList.add("compact");
}

const tables = [...document.querySelectorAll("table")];
const resized = new ResizeObserver((entries) =>
  requestAnimationFrame(() => entries.forEach((entry) => pinLabels(entry.target.firstElementChild))),
);
for (const table of tables) {
  resized.observe(table.parentElement);
  table.tHead.addEventListener("click", (event) => sortBy(event.target.closest("th")));
}
