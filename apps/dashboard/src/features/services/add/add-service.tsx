import { Button, Stack } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { report } from '../../../api/explain';
import { type NodeOrProfile, useBindings } from '../../../api/node-queries';
import { useUser } from '../../../api/user';
import { t } from '../../../language';
import { AddButton } from '../../../parts/buttons';
import { openDialog } from '../../../parts/dialogs';
import { ServiceForm } from '../service-form';
import { ServiceImport } from '../service-import';
import type { Choice } from './choice';
import { DraftStep } from './draft-step';
import { OnlyOwnServices } from './search-results';
import { ServiceBox } from './service-box';
import { bind, OwnServiceStep } from './tools-step';

interface Props {
  /** What to bind it to. Without that, the person may choose a node at the end. */
  nodeOrProfile?: NodeOrProfile;
  onDone?: () => void;
}

interface ButtonProps extends Pick<Props, 'nodeOrProfile'> {
  /** The title of the dialog. */
  title?: string;
  variant?: 'default';
}

export const AddServiceButton = ({
  nodeOrProfile,
  title = t('Add a service'),
  variant,
}: ButtonProps): ReactNode => (
  <AddButton
    variant={variant}
    onClick={() => openDialog(title, (close) => <AddService nodeOrProfile={nodeOrProfile} onDone={close} />)}
  >
    {t('Add a service')}
  </AddButton>
);

/** The steps that add a service: search or paste, enter what it needs, choose its tools. Going back keeps what was typed. */
export function AddService({ nodeOrProfile, onDone = () => {} }: Props): ReactNode {
  const [text, setText] = useState('');
  const [choices, setChoices] = useState<Choice[]>([]);
  const bound = useBindings(nodeOrProfile ?? { nodeId: '' }).data?.items;
  const { hasRoomForServices } = useUser();
  const choice = choices.at(-1);
  const onChoose = (next: Choice): void => setChoices([...choices, next]);
  const onSaved = (serviceId: string): void => setChoices([{ kind: 'own', serviceId }]);
  const steps = { nodeOrProfile, onDone, onBack: () => setChoices(choices.slice(0, -1)) };

  async function bindAll(serviceIds: string[]): Promise<void> {
    for (const serviceId of serviceIds.filter((id) => !bound?.some((each) => each.serviceId === id)))
      await bind(nodeOrProfile, serviceId);
    onDone();
  }

  if (!choice && nodeOrProfile && !hasRoomForServices)
    return <OnlyOwnServices {...{ nodeOrProfile, onChoose }} />;
  if (!choice) return <ServiceBox {...{ nodeOrProfile, text, onChoose }} onText={setText} />;
  if (choice.kind === 'draft')
    return <DraftStep key={choices.length} {...steps} {...choice} {...{ onChoose, onSaved }} />;
  if (choice.kind === 'own') return <OwnServiceStep {...steps} serviceId={choice.serviceId} />;
  return (
    <Stack gap="xs">
      {choice.kind === 'import' ? (
        <ServiceImport text={text} onDone={(ids) => report(bindAll(ids))} />
      ) : (
        <ServiceForm
          initial={{ transport: choice.transport }}
          onSaved={(serviceId) => (nodeOrProfile ? onSaved(serviceId) : onDone())}
        />
      )}
      <Button variant="subtle" w="fit-content" onClick={steps.onBack}>
        {t('Back')}
      </Button>
    </Stack>
  );
}
