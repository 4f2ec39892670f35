import { Box, type BoxProps, type DOMElement } from "ink";
import { createContext, type ReactNode, useContext, useLayoutEffect, useRef } from "react";
import type { Point } from "../../src/model/diagram/layout.ts";
import type { KeyResult } from "../../src/tui/view.ts";

/** What a click does: the same as a key, or a change of its own. The point is within the box that was clicked. */
export type OnClick = (point: Point) => { readonly key: string } | KeyResult<unknown> | undefined;

/** The boxes on screen that take clicks. */
export const Targets = createContext(new Map<DOMElement, OnClick>());

export function Clickable({
  onClick,
  ...box
}: BoxProps & { readonly onClick: OnClick | undefined; readonly children?: ReactNode }): ReactNode {
  const targets = useContext(Targets);
  const ref = useRef<DOMElement>(null);
  useLayoutEffect(() => {
    const element = ref.current;
    if (!element || !onClick) return;
    targets.set(element, onClick);
    return () => void targets.delete(element);
  }, [targets, onClick]);
  return <Box ref={ref} {...box} />;
}

/** The point as the element counts it. Undefined where the element is not there, or is cut off. */
function pointIn(element: DOMElement, point: Point, mustHold = true): Point | undefined {
  const outer = element.parentNode ? pointIn(element.parentNode, point, false) : point;
  const layout = element.yogaNode?.getComputedLayout();
  if (!outer || !layout) return undefined;
  const [x, y] = [outer.x - layout.left, outer.y - layout.top];
  const holds = x >= 0 && y >= 0 && x < layout.width && y < layout.height;
  return holds || !(mustHold || element.style.overflowY === "hidden") ? { x, y } : undefined;
}

function depthOf({ parentNode }: DOMElement): number {
  return parentNode ? 1 + depthOf(parentNode) : 0;
}

/** Asks the innermost box under the pointer. */
export function clickAt(targets: ReadonlyMap<DOMElement, OnClick>, point: Point): ReturnType<OnClick> {
  for (const [element, onClick] of [...targets].sort(([a], [b]) => depthOf(b) - depthOf(a))) {
    const within = pointIn(element, point);
    if (within) return onClick(within);
  }
  return undefined;
}
