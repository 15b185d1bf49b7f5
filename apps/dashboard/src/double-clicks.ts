/**
 * Makes a double click on a button count once. Its second half would repeat the action, or land on whatever has taken the
 * button's place, such as Stop or the Delete of a dialog. Buttons inside `data-repeatable` take every click.
 */
export function ignoreDoubleClicks(): void {
  addEventListener(
    'click',
    (event) => {
      const button = event.target instanceof Element && event.target.closest('button');
      if (event.detail < 2 || !button || button.closest('[data-repeatable]')) return;
      event.preventDefault();
      event.stopPropagation();
    },
    { capture: true },
  );
}
