for (const heading of document.querySelectorAll("th")) {
  heading.addEventListener("click", () => {
    const body = heading.closest("table").tBodies[0];
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    for (const other of heading.parentElement.cells) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    const text = (row) => row.cells[heading.cellIndex].textContent;
    const compare = (a, b) => {
      if (!heading.classList.contains("number")) return sign * a.localeCompare(b, "en", { numeric: true });
      // Failed and absent values stay last in both directions.
      return isNaN(a) || isNaN(b) ? isNaN(a) - isNaN(b) : sign * (a - b);
    };
    body.append(...[...body.rows].sort((a, b) => compare(text(a), text(b))));
  });
}
