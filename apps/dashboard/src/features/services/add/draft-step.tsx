import { Button, Checkbox, Group, PasswordInput, TextInput } from '@mantine/core';
import { useForm } from '@mantine/form';
import { noop } from 'es-toolkit/function';
import { type ReactNode, useState } from 'react';
import { api, ApiError, byId, dataOf, type Schemas } from '../../../api/client';
import { useBindings } from '../../../api/node-queries';
import { patchBinding } from '../../../api/patch';
import { t } from '../../../language';
import { SmallButton } from '../../../parts/buttons';
import { TrustButton } from '../../../parts/certificate';
import { Form, required, SubmitButton } from '../../../parts/form';
import { Notice } from '../../../parts/tone';
import { DraftSettings, guessedSecretsOf } from '../fields/settings';
import { kindOf } from '../kinds';
import { sayLosses } from '../losses';
import { defaultsOf, hasAnswers, NeedFields, valuesFor } from '../needs';
import type { TryRequest } from '../requests/request-editor';
import type { CommonDraftValues } from '../service-kind';
import { Starting, type TestedCatalog, useServiceTest } from '../service-test';
import { signIn } from '../sign-in';
import { type Choosing, type ChosenDraft, readDrafts } from './choice';
import { DraftFacts } from './draft-facts';
import { keysOf, NodeKeys, perNodeOf } from './node-keys';
import { bind, type StepProps, ToolsStep } from './tools-step';

interface Props extends StepProps, ChosenDraft, Choosing {
  /** Goes on to the tools of a saved service, with no way back to this form. */
  onSaved: (serviceId: string) => void;
}

/** Asks for what a draft needs, and tests it. It is saved only with its tools, for a sign-in, or for its kind's `SavedStep`. */
export function DraftStep({ onChoose, onSaved, ...props }: Props): ReactNode {
  const { text, asWeb, index, draft, template, nodeOrProfile, onBack, onDone } = props;
  const { sameAs, sameApi, namesake: conflict } = draft;
  const bindings = useBindings(nodeOrProfile ?? { nodeId: '' }).data?.items;
  const kind = kindOf(draft);
  const setup = kind.setupOf?.(draft) ?? {};
  const { output, test } = useServiceTest();
  const [catalog, setCatalog] = useState<TestedCatalog>();
  const [failure, setFailure] = useState<Schemas['Problem']>();
  const [saved, setSaved] = useState<Schemas['ServiceDetail']>();
  const savedId = saved?.id;
  const form = useForm<CommonDraftValues>({
    initialValues: {
      name: conflict?.freeName ?? draft.name,
      replaces: false,
      joins: Boolean(sameApi && setup.joinsByDefault),
      nodeKeys: {},
      keyNodeId: nodeOrProfile?.nodeId ?? null,
      key: '',
      answers: defaultsOf(draft.needs),
      replacements: {},
      secretNames: guessedSecretsOf(draft.settings),
      plainNames: [],
      ...setup.initialValues,
    },
    validate: {
      name: required,
      keyNodeId: (id): string | null => (perNode ? required(id) : null),
      ...setup.validate,
    },
  });
  const joined = form.values.joins ? sameApi : undefined;
  const replaces = form.values.replaces && !joined;
  const { name, key, trustedCertificate, replacements, secretNames, plainNames } = form.values;
  const isOpen = ({ id }: Schemas['Need']): boolean => {
    const places = draft.settings.filter((setting) => setting.needs?.includes(id));
    return places.length === 0 || places.some((setting) => !Object.hasOwn(replacements, setting.name));
  };
  const needs = (setup.needsOf?.(form.values) ?? draft.needs).filter(
    (need) => isOpen(need) && (joined?.needs.includes(need.id) ?? true),
  );
  const keys = joined ? [] : keysOf(needs, draft.settings, form.values);
  const perNode = perNodeOf(keys, form.values);
  // A guess about a blank is not sent back, since the gateway judges the value that takes its place.
  const guessed = guessedSecretsOf(draft.settings);
  const corrections = {
    replacements,
    plainNames,
    secretNames: secretNames.filter((each) => !guessed.includes(each)),
  };
  const isChanged = setup.targetLabel !== null && Object.keys(replacements).length > 0;
  const hasNeeds = needs.length > 0;
  const body = {
    text,
    asWeb,
    index,
    ...setup.bodyOf?.(form.values),
    name,
    trustedCertificate,
    values: valuesFor(needs, form.values),
    ...corrections,
    auth: key ? ({ type: 'bearer', token: key } as const) : undefined,
    addsTo: joined?.id,
    replaces: replaces && conflict ? { id: conflict.id, loses: conflict.loses } : undefined,
  };
  const asksSignIn = failure?.code === 'sign_in_offered';
  const asksKey =
    !joined &&
    (key || asksSignIn || (failure?.code === 'service_rejected' && !needs.some(({ isSecret }) => isSecret)));

  /** Adds the service only once, so that a retry after a failed binding adds no copy. */
  async function save(): Promise<string> {
    const service = saved ?? (await dataOf(api.POST('/api/drafts/add', { body: { ...body, perNode } })));
    setSaved(service);
    return service.id;
  }

  async function saveAndSignIn(): Promise<void> {
    const service = await dataOf(
      api.POST('/api/drafts/add', { body: { ...body, perNode, auth: { type: 'oauth' } } }),
    );
    await signIn(service, { nodeOrProfile, from: location.pathname + location.search }).catch(
      async (error) => {
        if (!replaces) await api.DELETE('/api/mcp-services/{id}', byId(service.id));
        throw error;
      },
    );
  }

  /** The cause of a failure decides which remedies the form offers. */
  const noting = <T,>(attempt: Promise<T>): Promise<T> =>
    attempt.catch((error) => {
      setFailure(error instanceof ApiError ? error.problem : undefined);
      throw error;
    });

  const tryRequest: TryRequest = async (trial) => {
    const { name: _, replaces: __, ...filled } = body;
    return hasAnswers(needs, form)
      ? noting(dataOf(api.POST('/api/drafts/try', { body: { ...filled, ...trial } })))
      : undefined;
  };

  async function takeOffer(): Promise<void> {
    const chosen = {
      offer: failure?.params.offer as 'json',
      index,
      values: body.values,
      ...corrections,
      auth: body.auth,
      trustedCertificate,
    };
    const [converted] = (await readDrafts(text, chosen)).items;
    if (converted) onChoose({ kind: 'draft', text, asWeb: chosen, index: 0, draft: converted, warnings: [] });
  }

  /** Where the service is bound already, the new tool is ticked there. Otherwise its tools are chosen next. */
  async function join(): Promise<void> {
    const serviceId = await save();
    const binding = bindings?.find((each) => each.serviceId === serviceId);
    if (!nodeOrProfile) return onDone();
    if (!binding || (nodeOrProfile.nodeId && binding.source === 'profile'))
      return onChoose({ kind: 'own', serviceId });
    const added = (body.requests ?? draft.requests ?? []).map((request) => request.name.trim());
    const [tools, reviewedTools] = [binding.tools, binding.reviewedTools].map(
      (names) => names && [...new Set([...names, ...added])],
    );
    await patchBinding(nodeOrProfile, binding.id, {
      tools,
      reviewedTools,
      expected: { tools: binding.tools },
    });
    onDone();
  }

  const isLastStep = Boolean(joined ?? (setup.isOneTool && nodeOrProfile && !replaces));

  async function submit(_: CommonDraftValues, button: string): Promise<void> {
    if (button === 'sign-in') return saveAndSignIn();
    if (button === 'web') return takeOffer();
    if ((button !== 'untested' || perNode) && !hasAnswers(needs, form)) return;
    if (joined) return join();
    if (setup.SavedStep) return save().then(noop);
    if (button === 'untested' || isLastStep) return bind(nodeOrProfile, await save()).then(onDone);
    setCatalog(await noting(test((options) => api.POST('/api/drafts/test', { ...options, body }))));
  }

  if (saved && setup.SavedStep) return <setup.SavedStep saved={saved} onDone={() => onSaved(saved.id)} />;
  // Once the service is saved, Back skips this form, whose fields could no longer change it.
  if (catalog)
    return (
      <ToolsStep
        {...props}
        {...catalog}
        isUncalled={kind.isListedOffline}
        sharesProgram={setup.sharesProgram && Boolean(nodeOrProfile?.profileId)}
        suggestsOnlyReading={setup.suggestsOnlyReading}
        serviceId={savedId ?? body.replaces?.id}
        save={save}
        onBack={savedId ? onBack : () => setCatalog(undefined)}
      />
    );
  const leading = needs.filter(({ id }) => id === setup.leadingNeed);
  const following = needs.filter(({ id }) => id !== setup.leadingNeed);
  const fields = { form, draft, template, onTry: tryRequest };
  const actions = (
    <>
      {failure?.params.offer && (
        <Button type="submit" name="web">
          {failure.params.offer === 'feed' ? t('Read it as news') : t('Use it as a web API')}
        </Button>
      )}
      {asksSignIn && (
        <Button type="submit" name="sign-in">
          {t('Sign in')}
        </Button>
      )}
      {/* A reviewed template is always tested first, so that the person sees which tools it gives. */}
      {(!template?.isReviewed || setup.maySkipTest) &&
        !setup.needsTest &&
        !setup.SavedStep &&
        (failure || hasNeeds) && <SubmitButton name="untested">{t('Add it as it is')}</SubmitButton>}
      <Button variant="default" onClick={onBack}>
        {t('Back')}
      </Button>
    </>
  );
  return (
    <Form
      form={form}
      submit={isLastStep ? t('Add') : kind.isListedOffline || setup.SavedStep ? t('Next') : t('Test')}
      onSubmit={submit}
      actions={actions}
      isUnsaved={form.isDirty()}
    >
      <DraftFacts
        {...props}
        targetLabel={isChanged ? t('Before your changes, it was:') : setup.targetLabel}
      />
      {sameAs && (
        <Notice tone="warn">
          <Group justify="space-between" gap="xs">
            {t('You already have it, as {name}.', { name: sameAs.name })}
            <SmallButton onClick={() => onChoose({ kind: 'own', serviceId: sameAs.id })}>
              {t('Use that one')}
            </SmallButton>
          </Group>
        </Notice>
      )}
      {sameApi && (
        <Checkbox
          {...setup.joiningTexts?.(sameApi.name)}
          {...form.getInputProps('joins', { type: 'checkbox' })}
        />
      )}
      <NeedFields needs={leading} form={form} />
      {setup.Fields && <setup.Fields {...fields} />}
      <NeedFields needs={following} form={form} takesFocus={leading.length === 0} />
      {asksKey && (
        <PasswordInput label={t('API key')} autoComplete="new-password" {...form.getInputProps('key')} />
      )}
      <NodeKeys {...{ form, keys }} />
      {!replaces && !joined && (
        <TextInput
          label={t('Name')}
          maxLength={100}
          autoFocus={!hasNeeds && !template}
          {...form.getInputProps('name')}
        />
      )}
      {conflict && !joined && (replaces || name === conflict.freeName) && (
        <Checkbox
          label={t('Replace {name}, which {count, plural, one {# node uses} other {# nodes use}}', {
            name: draft.name,
            count: conflict.nodeCount,
          })}
          description={sayLosses(conflict.loses)}
          {...form.getInputProps('replaces', { type: 'checkbox' })}
        />
      )}
      <DraftSettings form={form} settings={draft.settings} text={text} takesArguments={setup.isOneTool} />
      {setup.MoreFields && <setup.MoreFields {...fields} />}
      {failure && !trustedCertificate && (
        <TrustButton
          fault={{ ...failure, message: failure.detail }}
          onTrust={async (fingerprint) => form.setFieldValue('trustedCertificate', fingerprint)}
        />
      )}
      {output && <Starting kind={kind} target={draft.target} output={output} />}
    </Form>
  );
}
