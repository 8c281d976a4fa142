/**
 * What a control is known to do. One that `reveals` says so by its role. `more` is a lone button after a list, and a
 * `row` is a part of the page that looks like a link. Of any other `button` nothing is known.
 */
export type ControlKind = 'reveals' | 'more' | 'row' | 'search' | 'button';

export interface Control {
  kind: ControlKind;
  /** Equal for controls that look alike, and for the same control on another page. */
  shape: string;
  name: string;
}

export interface Presser {
  /** Picks a control that has not had its turn, and is not among those named in `skip` by shape or by name. */
  choose(skip: string[]): Control | undefined;
  /** False if the chosen control is gone. */
  press(): boolean;
}

export function createPresser(
  everyElement: (selector: string) => Element[],
  isSearchBox: (field: HTMLInputElement) => boolean,
): Presser {
  const REVEALS = 'summary, [role=tab], [aria-expanded=false], [aria-haspopup], [aria-controls], [popovertarget]';
  const BUTTON = 'button, [role=button], input[type=button], a:not([href]), a[href="#"], a[href^="javascript:"]';
  const ROW = 'tr, li, [role=row], [role=link]';
  const LEFT_ALONE =
    ':disabled, [aria-disabled=true], [role=switch], [role=checkbox], [aria-pressed], [aria-expanded=true], [aria-selected=true]';
  const DIALOG = 'dialog, [role=dialog], [role=alertdialog]';
  const done = new Set<string>();
  let chosen: { element: Element; control: Control } | undefined;

  const shapeOf = (element: Element): string => `${element.localName} ${element.getAttribute('class') ?? ''}`;
  const isList = (element: Element | null): boolean =>
    [element, element?.lastElementChild].some((parent) => {
      const items = [...(parent?.children ?? [])].filter((item) => !item.matches(`${BUTTON}, script, br`));
      return items.length > 1 && items.filter((item) => item.localName === items[0]?.localName).length > 1;
    });

  function followsList(button: Element): boolean {
    let step: Element | null = button;
    for (let level = 0; step && level < 3; level++, step = step.parentElement) {
      if (step.querySelectorAll(BUTTON).length > 1 || step.matches('tr, li, article, header, nav')) return false;
      const before = step.previousElementSibling;
      if (before)
        return (
          isList(before) || (before.localName === before.previousElementSibling?.localName && !before.matches(BUTTON))
        );
    }
    return false;
  }

  /** A notice that floats over the page asks for a decision, which is not for a copier to make. */
  function asksForDecision(button: Element): boolean {
    if (button.closest(DIALOG)) return true;
    for (let box: Element | null = button; box && !box.matches('header, nav, body'); box = box.parentElement) {
      if (getComputedStyle(box).position === 'fixed') return true;
    }
    return false;
  }

  function kindOf(element: Element): ControlKind | undefined {
    if (element instanceof HTMLInputElement && element.type !== 'button')
      return isSearchBox(element) ? 'search' : undefined;
    const isLink = element.matches('a[href]:not([href^="#"], [href^="javascript:"])');
    if (isLink || (element instanceof HTMLButtonElement && element.form && element.type !== 'button')) return undefined;
    if (element.matches(REVEALS)) return 'reveals';
    if (asksForDecision(element)) return undefined;
    if (element.matches(BUTTON)) return followsList(element) ? 'more' : 'button';
    const isBare = !element.closest('a[href]') && !element.querySelector(`a[href], ${BUTTON}`);
    return isBare && getComputedStyle(element).cursor === 'pointer' ? 'row' : undefined;
  }

  function describe(element: Element): Omit<Control, 'kind'> {
    const shape = shapeOf(element);
    return {
      shape,
      name: `${shape} ${element.id} ${element.ariaLabel ?? ''} ${element.textContent.trim().slice(0, 80)}`,
    };
  }
  const controls = (): Element[] => everyElement(`${REVEALS}, ${BUTTON}, ${ROW}, input`);
  const isReady = (element: Element): boolean => element.checkVisibility() && !element.matches(LEFT_ALONE);

  function type(field: HTMLInputElement): void {
    const text = document.querySelector('h1')?.textContent || document.title;
    const word = /\p{L}{3,}/u.exec(text)?.[0] ?? 'the';
    // Some frameworks replace the field's own setter, to tell their changes from the user's.
    Reflect.set(HTMLInputElement.prototype, 'value', word.toLowerCase(), field);
    field.dispatchEvent(new InputEvent('input', { bubbles: true, composed: true }));
    field.dispatchEvent(new KeyboardEvent('keyup', { bubbles: true, composed: true, key: word.at(-1) }));
  }

  return {
    choose(skip) {
      const skipped = new Set(skip);
      const all = controls();
      // A search box may be there only until the next press.
      for (const element of [...all.filter((each) => each.localName === 'input'), ...all]) {
        const { shape, name } = describe(element);
        const kind =
          !(done.has(name) || skipped.has(shape) || skipped.has(name)) && isReady(element) && kindOf(element);
        if (!kind) continue;
        done.add(name);
        chosen = { element, control: { kind, shape, name } };
        return chosen.control;
      }
      return undefined;
    },
    press() {
      const { element: first, control } = chosen ?? {};
      const element = first?.isConnected ? first : controls().find((each) => describe(each).name === control?.name);
      if (!(element instanceof HTMLElement) || (control?.kind !== 'search' && !isReady(element))) return false;
      const wasFocused = element.matches(':focus');
      element.focus({ preventScroll: true });
      if (control?.kind === 'search' && wasFocused) type(element as HTMLInputElement);
      for (const name of ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click']) {
        element.dispatchEvent(
          new PointerEvent(name, { bubbles: true, cancelable: true, composed: true, pointerType: 'mouse' }),
        );
      }
      return true;
    },
  };
}
