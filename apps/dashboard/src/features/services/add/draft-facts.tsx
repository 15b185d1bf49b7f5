import { Anchor, Stack, Text, Title } from '@mantine/core';
import type { ReactNode } from 'react';
import { t } from '../../../language';
import { Json } from '../../../parts/json';
import { Notice } from '../../../parts/tone';
import { ConfigWarnings } from '../config-warnings';
import type { ChosenDraft } from './choice';

const Outside = ({ href, children }: { href?: string; children: string }): ReactNode =>
  href && (
    <Anchor href={href} target="_blank" rel="noreferrer" size="sm" underline="always" w="fit-content">
      {children}
    </Anchor>
  );

/** What a person should know of a service before anything of it runs. */
export function DraftFacts({ draft, template, warnings }: ChosenDraft): ReactNode {
  const checks = {
    started: t('This version was started, and its tools listed, with no real account.'),
    read: t('This template follows its documentation, and has not been tried.'),
  };
  return (
    <Stack gap={6}>
      {template && (
        <>
          <Title order={3}>{template.name}</Title>
          <Text size="sm">{template.description}</Text>
          <Text size="sm" c="dimmed">
            {t.sentences(
              t('Made by {maker}.', { maker: template.maker }),
              template.check && checks[template.check],
            )}{' '}
            <Outside href={template.homepage}>{t('Its page')}</Outside>
          </Text>
        </>
      )}
      {template && !template.isReviewed && (
        <Notice tone="warn">
          {t('Unreviewed: anyone can publish in the MCP Registry. Go on only if you trust its maker.')}
        </Notice>
      )}
      {!draft.hasDocument && !template?.inputsKey && (
        <>
          <Text size="sm">
            {draft.runsProgram
              ? t("It runs this program on the machine that Switchboard is on, with Switchboard's rights:")
              : t('It is reached at:')}
          </Text>
          <Json
            value={
              template && !template.isReviewed
                ? template.target
                : draft.target.replace(/\$\{input:[^{}]*\}/g, '…')
            }
          />
        </>
      )}
      {draft.tokenUrl && (
        <Text size="sm">{t("The client's secret goes to {tokenUrl}.", { tokenUrl: draft.tokenUrl })}</Text>
      )}
      <ConfigWarnings warnings={warnings.filter(({ field }) => field === draft.name)} />
      <Outside href={template?.keyUrl}>{t('Where to get the key')}</Outside>
    </Stack>
  );
}
