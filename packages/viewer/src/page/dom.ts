export function getElement<Element extends HTMLElement = HTMLElement>(id: string): Element {
  return document.getElementById(id) as Element;
}

/** Strings among the children become text nodes. The page never parses text as markup. */
export function createElement<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const created = Object.assign(document.createElement(tag), properties);
  created.append(...children);
  return created;
}

export function createSpan(className: string, ...children: (Node | string)[]): HTMLElement {
  return createElement("span", { className }, ...children);
}

export function createButton(
  className: string,
  onclick: () => void,
  ...children: (Node | string)[]
): HTMLButtonElement {
  return createElement("button", { type: "button", className, onclick }, ...children);
}

export function setPressed(id: string, isPressed: boolean): void {
  getElement(id).ariaPressed = String(isPressed);
}

/** Sizes and clears `canvas`. The context's unit is the CSS pixel. */
export function resetCanvas(canvas: HTMLCanvasElement, width: number, height: number): CanvasRenderingContext2D {
  const [pixelWidth, pixelHeight] = [Math.round(width * devicePixelRatio), Math.round(height * devicePixelRatio)];
  const context = canvas.getContext("2d")!;
  if (canvas.width === pixelWidth && canvas.height === pixelHeight) context.reset();
  else [canvas.width, canvas.height] = [pixelWidth, pixelHeight];
  canvas.style.width = `${width}px`;
  canvas.style.height = `${height}px`;
  context.scale(devicePixelRatio, devicePixelRatio);
  context.textBaseline = "middle";
  return context;
}

/** Scrolls as little as it takes to show the pixels from `top` to `bottom` of its content. */
export function scrollIntoRange(scroller: HTMLElement, top: number, bottom: number): void {
  scroller.scrollTop = Math.min(Math.max(scroller.scrollTop, bottom - scroller.clientHeight), top);
}

export function hasModifier({ ctrlKey, metaKey, altKey }: KeyboardEvent): boolean {
  return ctrlKey || metaKey || altKey;
}
