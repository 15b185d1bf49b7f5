import { Text } from '@mantine/core';
import { t } from '../../../language';
import { AddressButton } from '../bridge/address-button';
import { ConnectStep } from '../bridge/connect-step';
import { defineKind } from '../service-kind';

/** Programs that run elsewhere and dial in, as `mcp_pipe.py` does. */
export const bridge = defineKind<object>({
  transports: ['bridge'],
  labelOf: () => t('Bridge'),
  offer: () => ({
    name: t('A script on my computer'),
    about: t('A Python script that you start with mcp_pipe.py, or another bridge.'),
    text: JSON.stringify({ mcpServers: { 'my-computer': { transport: 'bridge' } } }),
  }),
  choiceOf: () => ({
    badge: t('keep it on my computer'),
    about: t('You start it as before, and it connects to Switchboard.'),
  }),
  setupOf: () => ({
    targetLabel: null,
    Fields: () => (
      <Text size="sm">
        {t(
          'The script stays on your computer, and connects to Switchboard in place of your agent. You install nothing there, and change only its MCP_ENDPOINT.',
        )}
      </Text>
    ),
    SavedStep: ConnectStep,
  }),
  waitingOf({ hasBridgeAddress, syncedAt, health: { cause } }) {
    if (!hasBridgeAddress) return t('Has no address yet');
    return !syncedAt && (!cause || cause.code === 'bridge_offline')
      ? t('Waiting for its first connection')
      : undefined;
  },
  Actions: AddressButton,
});
