const enlarged = document.body.appendChild(document.createElement("dialog"));
enlarged.addEventListener("click", ({ target }) => target.closest("a") || enlarged.close());
enlarged.addEventListener("close", () => enlarged.replaceChildren());
for (const picture of document.querySelectorAll(".picture")) {
  picture.addEventListener("click", () => {
    const close = Object.assign(document.createElement("button"), { textContent: "Close" });
    const copies = [picture.firstElementChild, picture.nextElementSibling].map((part) => part.cloneNode(true));
    enlarged.replaceChildren(close, ...copies);
    enlarged.showModal();
  });
}
