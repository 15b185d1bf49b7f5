import { Button, Checkbox, Group, PasswordInput, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { type ReactNode, useState } from 'react';
import { api, ApiError, byId, dataOf, type Schemas } from '../../api/client';
import { count, t } from '../../language';
import { TrustButton } from '../../parts/certificate';
import { Form, required } from '../../parts/form';
import { Notice } from '../../parts/tone';
import { sayLosses } from '../service/losses';
import { type Answers, defaultsOf, hasAnswers, NeedFields, valuesFor } from '../service/needs';
import { Starting, useServiceTest } from '../service/service-test';
import { signIn } from '../service/sign-in';
import type { ChosenDraft } from './choice';
import { DraftFacts } from './draft-facts';
import { bind, type StepProps, ToolsStep } from './tools-step';

interface Fields extends Answers {
  name: string;
  replaces: boolean;
  key: string;
  trustedCertificate?: string;
}

/** Asks for what a draft needs, and tests it. It is saved only with its tools, or for a sign-in. */
export function DraftStep({
  onUse,
  ...props
}: StepProps & ChosenDraft & { onUse: (serviceId: string) => void }): ReactNode {
  const { text, index, draft, template, nodeId, onBack, onDone } = props;
  const { needs, sameAs, namesake } = draft;
  const { output, test } = useServiceTest();
  const [tools, setTools] = useState<Schemas['Tool'][]>();
  const [failure, setFailure] = useState<Schemas['Problem']>();
  const [savedId, setSavedId] = useState<string>();
  const form = useForm<Fields>({
    initialValues: {
      name: namesake?.freeName ?? draft.name,
      replaces: false,
      key: '',
      answers: defaultsOf(needs),
    },
    validate: { name: required },
  });
  const { name, replaces, key, trustedCertificate } = form.values;
  const body = {
    text,
    index,
    name,
    trustedCertificate,
    values: valuesFor(needs, form.values),
    auth: key ? ({ type: 'bearer', token: key } as const) : undefined,
    replaces: replaces && namesake ? { id: namesake.id, loses: namesake.loses } : undefined,
  };
  const asksSignIn = failure?.code === 'sign_in_offered';
  const asksKey =
    key || asksSignIn || (failure?.code === 'service_rejected' && !needs.some(({ isSecret }) => isSecret));

  /** Only once, however often what follows it fails. */
  async function save(): Promise<string> {
    const id = savedId ?? (await dataOf(api.POST('/api/drafts/add', { body }))).id;
    setSavedId(id);
    return id;
  }

  async function saveAndSignIn(): Promise<void> {
    const service = await dataOf(api.POST('/api/drafts/add', { body: { ...body, auth: { type: 'oauth' } } }));
    await signIn(service, { nodeId, from: location.pathname + location.search }).catch(async (error) => {
      if (!replaces) await api.DELETE('/api/mcp-services/{id}', byId(service.id));
      throw error;
    });
  }

  async function submit(_: Fields, button: string): Promise<void> {
    if (button === 'sign-in') return saveAndSignIn();
    if (button === 'untested') return bind(nodeId, await save()).then(onDone);
    if (!hasAnswers(needs, form)) return;
    try {
      setTools(await test((options) => api.POST('/api/drafts/test', { ...options, body })));
    } catch (error) {
      setFailure(error instanceof ApiError ? error.problem : undefined);
      throw error;
    }
  }

  // Once it is saved, these fields no longer apply to it.
  if (tools)
    return (
      <ToolsStep
        {...props}
        tools={tools}
        serviceId={savedId ?? body.replaces?.id}
        save={save}
        onBack={savedId ? onBack : () => setTools(undefined)}
      />
    );
  const actions = (
    <>
      {asksSignIn && (
        <Button type="submit" name="sign-in">
          {t('Sign in', '登录')}
        </Button>
      )}
      {/* A template's rules need its tools. */}
      {!template?.isReviewed && (failure || needs.length > 0) && (
        <Button type="submit" name="untested" variant="default">
          {t('Add it as it is', '先照原样添加')}
        </Button>
      )}
      <Button variant="default" onClick={onBack}>
        {t('Back', '上一步')}
      </Button>
    </>
  );
  return (
    <Form form={form} submit={t('Test', '测试')} onSubmit={submit} actions={actions}>
      <DraftFacts {...props} />
      {sameAs && (
        <Notice tone="warn">
          <Group justify="space-between" gap="xs">
            {t(`You already have it, as ${sameAs.name}.`, `你已经有这个服务了，名为 ${sameAs.name}。`)}
            <Button size="xs" variant="default" onClick={() => onUse(sameAs.id)}>
              {t('Use that one', '使用已有的')}
            </Button>
          </Group>
        </Notice>
      )}
      <NeedFields needs={needs} form={form} />
      {asksKey && (
        <PasswordInput
          label={t('API key', 'API 密钥')}
          autoComplete="new-password"
          {...form.getInputProps('key')}
        />
      )}
      {!replaces && (
        <TextInput
          label={t('Name', '名称')}
          maxLength={100}
          autoFocus={needs.length === 0 && !template}
          {...form.getInputProps('name')}
        />
      )}
      {namesake && (
        <Checkbox
          label={t(
            `Replace ${draft.name}, which ${count(namesake.nodeCount, 'node')} use${namesake.nodeCount === 1 ? 's' : ''}`,
            `替换已有的 ${draft.name}（${namesake.nodeCount} 个节点在使用）`,
          )}
          description={sayLosses(namesake.loses)}
          {...form.getInputProps('replaces', { type: 'checkbox' })}
        />
      )}
      {failure && !trustedCertificate && (
        <TrustButton
          fault={{ ...failure, message: failure.detail }}
          onTrust={async (fingerprint) => form.setFieldValue('trustedCertificate', fingerprint)}
        />
      )}
      {output && <Starting command={draft.runsProgram ? draft.target : undefined} output={output} />}
    </Form>
  );
}
