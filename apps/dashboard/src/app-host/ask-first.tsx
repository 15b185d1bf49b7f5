import { modals } from '@mantine/modals';
import type { Schemas } from '../api/client';
import { heldIn, sendConfirmation } from '../api/held';
import { t } from '../language';
import { Json } from '../parts/json';

type Result = Schemas['CallResult'];
type Arguments = Record<string, unknown>;

/** An App cannot ask as a model does, so the page asks for it. The App never gets the ticket. */
export async function callAskingFirst(
  name: string,
  args: Arguments = {},
  send: (name: string, args: Arguments) => Promise<Result>,
): Promise<Result> {
  const result = await send(name, args);
  const held = heldIn(result);
  if (held?.verdict !== 'confirm') return result;
  if (await agrees(name, args)) return sendConfirmation(held, send);
  const text = t('It was not run, because you did not confirm it.');
  return { content: [{ type: 'text', text }], isError: true };
}

const agrees = (name: string, args: Arguments): Promise<boolean> =>
  new Promise((resolve) =>
    modals.openConfirmModal({
      title: t('Let the App run {name}?', { name }),
      size: 'md',
      children: <Json value={args} />,
      labels: { confirm: t('Run'), cancel: t('Cancel') },
      onConfirm: () => resolve(true),
      onClose: () => resolve(false),
    }),
  );
