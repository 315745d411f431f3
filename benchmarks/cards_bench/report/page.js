for (const replay of document.querySelectorAll(".replay:has(input)")) {
  const frames = replay.querySelectorAll("img");
  const slider = replay.querySelector("input");
  const button = replay.querySelector("button");
  let timer = null;

  const show = (chosen) => {
    slider.value = chosen;
    frames.forEach((frame, index) => (frame.hidden = index !== chosen));
  };
  const stop = () => {
    clearInterval(timer);
    timer = null;
    button.textContent = "Play";
  };
  const atEnd = () => slider.valueAsNumber === frames.length - 1;

  slider.addEventListener("input", () => {
    stop();
    show(slider.valueAsNumber);
  });
  button.addEventListener("click", () => {
    if (timer) return stop();
    if (atEnd()) show(0);
    button.textContent = "Pause";
    timer = setInterval(() => (atEnd() ? stop() : show(slider.valueAsNumber + 1)), 600);
  });
}

addEventListener("beforeprint", () => document.querySelectorAll(".part").forEach((part) => (part.open = true)));
