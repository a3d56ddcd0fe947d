// The window's edge in a picture, as a slider. Python marks each place that it can be dropped at with data-at.

// By key: how many stops the edge moves. Up is a larger window, since the light then reaches further back.
const KEYS = { ArrowUp: 1, ArrowRight: 1, ArrowDown: -1, ArrowLeft: -1, End: Infinity, Home: -Infinity };

// `sliderFor(key)` gives { label, labels, values, position, move, release }, or nothing if there is no such slider.
export function bindEdge(picture, sliderFor) {
  const edgeOf = (event) => event.target.closest('.edge[role="slider"]');

  picture.labelEdges = () => {
    for (const edge of picture.querySelectorAll("[data-edge]")) {
      const slider = sliderFor(edge.dataset.edge);
      if (!slider) continue;
      Object.assign(edge, { role: "slider", tabIndex: 0, ariaLabel: slider.label, ariaOrientation: "vertical" });
      Object.assign(edge, { ariaValueMin: 0, ariaValueMax: slider.values.length - 1, ariaValueNow: slider.position });
      edge.ariaValueText = slider.labels[slider.position];
    }
  };

  // The picture for a move may still be on its way, and a screen reader must not announce the old value meanwhile.
  function move(slider, position) {
    slider.move(position);
    picture.labelEdges();
  }

  picture.addEventListener("keydown", (event) => {
    if (!edgeOf(event) || !(event.key in KEYS)) return;
    event.preventDefault();
    event.stopPropagation();
    const slider = sliderFor(edgeOf(event).dataset.edge);
    move(slider, Math.max(0, Math.min(slider.position + KEYS[event.key], slider.values.length - 1)));
    slider.release();
  });

  picture.addEventListener("pointerdown", (event) => {
    const edge = edgeOf(event);
    if (!edge) return;
    event.preventDefault();
    const key = edge.dataset.edge;
    // The places are measured once. Lines move as the edge passes them, and would otherwise chase the hand.
    const places = [...edge.closest(".window").querySelectorAll("[data-at]")].map((node) => {
      const { left, width, top } = node.getBoundingClientRect();
      return { x: left + width / 2, y: top, value: Number(node.dataset.at) };
    });
    // Every frame has a new edge, so it is the picture that holds the pointer.
    picture.setPointerCapture(event.pointerId);
    picture.classList.add("dragging");
    picture.onpointermove = ({ clientX, clientY }) => {
      const distance = ({ x, y }) => Math.hypot(x - clientX, y - clientY);
      const { value } = places.reduce((nearest, place) => (distance(place) < distance(nearest) ? place : nearest));
      const slider = sliderFor(key);
      const reaching = slider.values.findIndex((stop) => stop >= value);
      const position = reaching < 0 ? slider.values.length - 1 : reaching;
      if (position !== slider.position) move(slider, position);
    };
    picture.onlostpointercapture = () => {
      picture.onpointermove = null;
      picture.classList.remove("dragging");
      sliderFor(key)?.release();
    };
  });
}
