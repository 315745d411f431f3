for (const replay of document.querySelectorAll(".replay:has(input)")) {
  const frames = replay.querySelectorAll("img");
  const slider = replay.querySelector("input");
  const button = replay.querySelector("button");
  const talk = replay.querySelector(".talk");
  let timer = null;

  const show = (chosen) => {
    slider.value = chosen;
    frames.forEach((frame, index) => (frame.hidden = index !== chosen));
    // A long game has no picture of some moves, so a picture takes all that was said since the one before it.
    const [before, now] = [frames[chosen - 1], frames[chosen]].map((frame) => Number(frame?.dataset.step ?? -1));
    for (const line of talk.querySelectorAll("[data-step]")) {
      const step = Number(line.dataset.step);
      line.className = step > now ? "later" : step > before ? "now" : "";
    }
    const latest = [...talk.querySelectorAll("li:not(.later)")].at(-1);
    talk.scrollTop = latest ? latest.offsetTop - talk.clientHeight / 2 : 0;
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
  show(0);
}

const cues = new ResizeObserver((entries) => {
  for (const { target } of entries) target.previousElementSibling.hidden = target.scrollWidth <= target.clientWidth;
});
document.querySelectorAll(".wide").forEach((wide) => cues.observe(wide));

addEventListener("beforeprint", () => document.querySelectorAll(".part").forEach((part) => (part.open = true)));
