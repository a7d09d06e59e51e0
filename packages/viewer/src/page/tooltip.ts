import { getElement } from "./dom.ts";

const MARGIN = 8;

/** Shows `content` under the part of the viewport from `top` to `bottom`, or above it if it does not fit there. */
export function showTooltip(content: readonly Node[], x: number, top: number, bottom: number): void {
  const tooltip = getElement("tooltip");
  tooltip.replaceChildren(...content);
  tooltip.hidden = false;
  const { offsetWidth, offsetHeight } = tooltip;
  const left = Math.max(Math.min(x, document.documentElement.clientWidth - offsetWidth - MARGIN), MARGIN);
  const fitsBelow = bottom + offsetHeight + 2 * MARGIN <= innerHeight;
  tooltip.style.translate = `${left}px ${fitsBelow ? bottom + MARGIN : Math.max(top - offsetHeight - MARGIN, MARGIN)}px`;
}

export function hideTooltip(): void {
  getElement("tooltip").hidden = true;
}
