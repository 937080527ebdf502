const INSET_SHRINK = 3; // beneath the faces' bands lies a strip of them, unsteadied, at this scale
const BLANK = "#858585"; // about as bright as a face, so that a break does not flash
const CHOSEN = "#f0b03f";

/** The large view and the small unsteadied one. */
export class Stage {
  #turn = 0;

  constructor(view, head) {
    this.view = view;
    this.head = head;
  }

  clear() {
    this.#turn++;
    for (const canvas of [this.view, this.head]) {
      const pen = canvas.getContext("2d");
      pen.fillStyle = BLANK;
      pen.fillRect(0, 0, canvas.width, canvas.height);
    }
  }

  /** Draw one face in one frame, unless another has been asked for by the time it is decoded. */
  async draw(reel, index, face) {
    if (index === null || !reel.hasImages) {
      this.clear();
      return;
    }
    const turn = ++this.#turn;
    const image = await reel.image(index);
    if (turn !== this.#turn) return;
    const { faces, bandHeight } = reel;
    if (!faces.length) {
      copy(image, 0, image.width, image.height, this.view);
      this.head.getContext("2d").reset();
      return;
    }
    const [width, height] = [image.width / INSET_SHRINK, bandHeight / INSET_SHRINK];
    copy(image, face * bandHeight, image.width, bandHeight, this.view);
    copy(image, faces.length * bandHeight, faces.length * width, height, this.head);
    if (faces.length > 1) {
      const pen = Object.assign(this.head.getContext("2d"), { strokeStyle: CHOSEN, lineWidth: 4 });
      pen.strokeRect(face * width + 2, 2, width - 4, height - 4);
    }
  }
}

function copy(image, top, width, height, canvas) {
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  canvas.getContext("2d").drawImage(image, 0, top, width, height, 0, 0, width, height);
}
