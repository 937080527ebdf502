/** A button with `data-confirm` asks that question before its form is sent. */

const dialog = document.getElementById("confirming");

addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  if (!submitter?.dataset.confirm) return;
  event.preventDefault();
  // A copy, since the page may refresh the form while the question is open.
  const fields = [...new FormData(form, submitter)].map(([name, value]) =>
    Object.assign(document.createElement("input"), { type: "hidden", name, value }),
  );
  dialog.querySelector("form").action = form.action;
  dialog.querySelector(".fields").replaceChildren(...fields);
  dialog.querySelector("p").textContent = submitter.dataset.confirm;
  dialog.showModal();
});
