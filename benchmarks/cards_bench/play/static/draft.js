// The box in which a person types. Its text belongs to one deal, and outlives a reload until the server has it.
export function bindDraft(box, deal, send, onSent) {
  const unsent = []; // submitted, and not yet on the server
  const remember = () => {
    if (!box.isConnected) return;
    sessionStorage.setItem("draft", JSON.stringify({ deal, text: [...unsent, box.value].join(" ").trim() }));
  };
  const kept = JSON.parse(sessionStorage.getItem("draft") ?? "{}");
  box.value = kept.deal === deal ? kept.text : "";
  box.oninput = remember;
  box.form.onsubmit = (event) => {
    event.preventDefault();
    const text = box.value.replace(/\s+/g, " ").trim();
    if (!text) return;
    unsent.push(text);
    box.value = "";
    onSent();
    send(text, (wasTaken) => {
      unsent.shift();
      if (!wasTaken) box.value = `${text} ${box.value}`.trim();
      remember();
    });
  };
}
