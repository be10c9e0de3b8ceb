const form = document.getElementById("filters");
const filters = [...form.children].map((menu) => ({
  menu,
  key: menu.id.replace("filter-", ""),
  boxes: [...menu.querySelectorAll("input")],
}));
const filtered = document.querySelectorAll("[data-dataset], [data-protocol], [data-method], [data-tuning]");

function applyFilters() {
  const leftOut = [];
  for (const filter of filters) {
    const off = filter.boxes.filter((box) => !box.checked);
    filter.off = new Set(off.map((box) => box.value));
    const count = filter.boxes.length;
    filter.menu.querySelector("output").value = off.length ? `${count - off.length}/${count}` : "";
    leftOut.push(...off.map((box) => box.parentElement.textContent.trim()));
  }
  for (const element of filtered) {
    element.hidden = filters.some(({ key, off }) => element.dataset[key]?.split(" ").every((v) => off.has(v)));
  }
  for (const section of document.querySelectorAll("section.figures")) {
    section.hidden = !section.querySelector("figure:not([hidden])");
    document.querySelector(`a[href="#${section.id}"]`).hidden = section.hidden;
  }
  const methods = filters.find(({ key }) => key === "method")?.boxes ?? [];
  const faded = methods.map((box, at) => (box.checked ? "" : `.method-${at} { opacity: 0.08; }`));
  document.getElementById("faded").textContent = faded.join("");
  document.getElementById("left-out").textContent = leftOut.length ? `Left out by the filters: ${leftOut.join(", ")}.` : "";
  tables.forEach(pinLabels);
}

for (const { menu, boxes } of filters) {
  menu.addEventListener("click", ({ target }) => {
    if (!target.matches("button")) return;
    for (const box of boxes) box.checked = !target.value || box.value === target.value;
    applyFilters();
  });
}
const closeMenus = () => filters.forEach(({ menu }) => (menu.open = false));
document.addEventListener("click", ({ target }) => form.contains(target) || closeMenus());
document.addEventListener("keydown", ({ key }) => key === "Escape" && closeMenus());
form.addEventListener("change", applyFilters);
applyFilters();
