import { Anchor, Stack, Text, Title } from '@mantine/core';
import type { ReactNode } from 'react';
import { t } from '../../language';
import { ConfigWarnings } from '../../parts/config-warnings';
import { Json } from '../../parts/json';
import { Notice } from '../../parts/tone';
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
    started: t(
      ' This version was started, and its tools listed, with no real account.',
      '这个版本经过启动和列出工具的检查，但没有使用真实账号。',
    ),
    read: t(
      ' This template follows its documentation, and has not been tried.',
      '这个模板依据它的文档编写，没有实际试用过。',
    ),
  };
  return (
    <Stack gap={6}>
      {template && (
        <>
          <Title order={3}>{template.name}</Title>
          <Text size="sm">{template.description}</Text>
          <Text size="sm" c="dimmed">
            {t(`Made by ${template.maker}.`, `作者：${template.maker}。`)}
            {template.check && checks[template.check]}{' '}
            <Outside href={template.homepage}>{t('Its page', '它的主页')}</Outside>
          </Text>
        </>
      )}
      {template && !template.isReviewed && (
        <Notice tone="warn">
          {t(
            'Unreviewed: anyone can publish in the MCP Registry. Go on only if you trust its maker.',
            '未经审核：任何人都可以在 MCP Registry 发布服务。请确认你信任它的作者再继续。',
          )}
        </Notice>
      )}
      {!draft.hasDocument && !template?.inputsKey && (
        <>
          <Text size="sm">
            {draft.runsProgram
              ? t(
                  "It runs this program on the machine that Switchboard is on, with Switchboard's rights:",
                  '它会在 Switchboard 所在的机器上，以 Switchboard 的权限运行这个程序：',
                )
              : t('It is reached at:', '它的地址是：')}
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
        <Text size="sm">
          {t(`The client's secret goes to ${draft.tokenUrl}.`, `客户端密钥会发往 ${draft.tokenUrl} 。`)}
        </Text>
      )}
      <ConfigWarnings warnings={warnings.filter(({ field }) => field === draft.name)} />
      <Outside href={template?.keyUrl}>{t('Where to get the key', '去哪里获取密钥')}</Outside>
    </Stack>
  );
}
