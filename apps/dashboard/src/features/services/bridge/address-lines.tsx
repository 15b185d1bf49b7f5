import { Group, SegmentedControl, Stack, Text } from '@mantine/core';
import { useOs } from '@mantine/hooks';
import { type ReactNode, useState } from 'react';
import { t } from '../../../language';
import { CopyButton } from '../../../parts/buttons';
import { Json } from '../../../parts/json';
import { Hint } from '../../../parts/text';
import { Notice } from '../../../parts/tone';

type Place = 'bash' | 'PowerShell' | '.env' | 'Switchboard';

/** Shows a bridge's address in the form that each place takes. */
export function AddressLines({ address }: { address: string }): ReactNode {
  const os = useOs({ getValueInEffect: false });
  const [place, setPlace] = useState<Place>(os === 'windows' ? 'PowerShell' : 'bash');
  // Both shells take all that stands in single quotes as it is, except such a quote.
  const quoted = `'${address.replaceAll("'", '%27')}'`;
  const inTerminal = t('Paste this line into the terminal, and then start your script there as before.');
  const places: Record<Place, [line: string, instruction: string]> = {
    bash: [`export MCP_ENDPOINT=${quoted}`, inTerminal],
    PowerShell: [`$env:MCP_ENDPOINT = ${quoted}`, inTerminal],
    '.env': [
      `MCP_ENDPOINT=${address}`,
      t(
        'Put this line into the .env file beside mcp_pipe.py, in place of the former one. Then start your script again.',
      ),
    ],
    Switchboard: [
      address,
      t(
        "On another Switchboard, enter this as a node's endpoint address. That node's tools then arrive here.",
      ),
    ],
  };
  const [line, instruction] = places[place];
  return (
    <Stack gap="xs">
      <Notice tone="warn">
        {t(
          'This address is shown only now. Keep it like a password: whoever has it can answer in place of your script.',
        )}
      </Notice>
      <SegmentedControl
        size="xs"
        aria-label={t('Where the address goes')}
        data={Object.keys(places) as Place[]}
        value={place}
        onChange={(chosen) => setPlace(chosen as Place)}
      />
      <Text size="sm">{instruction}</Text>
      <Json value={line} />
      <Group justify="space-between" gap="xs">
        <Hint flex={1}>
          {place !== 'Switchboard' && t('For example: {command}', { command: 'python mcp_pipe.py tools.py' })}
        </Hint>
        <CopyButton key={line} text={line} />
      </Group>
    </Stack>
  );
}
