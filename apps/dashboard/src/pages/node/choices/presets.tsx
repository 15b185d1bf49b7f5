import { Button, Group, TextInput } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import {
  isHomeAssistant,
  lightsAndFansOnly,
  onlyReads,
  roomByDefault,
} from '../../../../../../src/contracts/rule-presets';
import type { Schemas } from '../../../api/client';
import { t } from '../../../language';
import { type Choices, withTicks } from './choices';

interface Props {
  tools: Schemas['Tool'][];
  choices: Choices;
  onChange: (changes: Partial<Choices>) => void;
}

/** Each fills in the form, where the result can be read and changed before it is saved. */
export function Presets({ tools, choices, onChange }: Props): ReactNode {
  const [room, setRoom] = useState('');
  const reading = tools.filter(onlyReads).map(({ name }) => name);
  const only = (names: string[]): Choices => withTicks({ ...choices, selected: [] }, names, true, []);

  function boundToLights(): void {
    const { tools: names, rules } = lightsAndFansOnly(tools, choices.rules);
    onChange({ ...only(names), rules });
  }
  const setDefaultRoom = (): unknown =>
    room.trim() && onChange({ rules: roomByDefault(tools, choices.rules, room.trim()) });

  if (reading.length === 0 && !isHomeAssistant(tools)) return null;
  return (
    <Group gap="xs" align="flex-end" role="group" aria-label={t('Starting points', '快捷设置')}>
      {reading.length > 0 && (
        <Button size="xs" variant="default" onClick={() => onChange(only(reading))}>
          {t('Only the tools that read', '只选只读工具')}
        </Button>
      )}
      {isHomeAssistant(tools) && (
        <>
          <Button size="xs" variant="default" onClick={boundToLights}>
            {t('Lights and fans only', '只允许灯和风扇')}
          </Button>
          <Group gap={4} wrap="nowrap" align="flex-end" flex="1 1 16rem">
            <TextInput
              size="xs"
              flex={1}
              label={t('Room', '房间')}
              placeholder={t('Its area', '区域名')}
              value={room}
              onChange={({ target }) => setRoom(target.value)}
              onKeyDown={(event) => {
                // Enter would save the form, without the room.
                if (event.key !== 'Enter' || event.nativeEvent.isComposing) return;
                event.preventDefault();
                setDefaultRoom();
              }}
            />
            <Button size="xs" flex="none" variant="default" disabled={!room.trim()} onClick={setDefaultRoom}>
              {t('This room by default', '默认使用这个房间')}
            </Button>
          </Group>
        </>
      )}
    </Group>
  );
}
