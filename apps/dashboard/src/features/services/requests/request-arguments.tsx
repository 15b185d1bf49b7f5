import { Checkbox, Fieldset, Group, Input, Select, Stack, TagsInput, Text, TextInput } from '@mantine/core';
import type { ReactNode } from 'react';
import { partsOf, toggle, withArgument, withInputs } from '../../../../../../src/contracts/request-parts';
import { argumentsIn, argumentsOf, type WebRequest } from '../../../../../../src/contracts/web-request';
import { t } from '../../../language';
import { asText, typeChoices } from '../../../parts/argument-field';
import { parseJson } from '../../../parts/json';
import { Caption } from '../../../parts/text';
import type { RequestProps } from './request-text';

const SHOWN_PARTS = 60;

const exampleOf = (request: WebRequest, name: string): unknown =>
  (request.parameters?.properties?.[name]?.examples as unknown[] | undefined)?.[0];

export const examplesOf = (request: WebRequest): Record<string, unknown> =>
  Object.fromEntries(argumentsOf(request).map((name) => [name, exampleOf(request, name)]));

/** @param inputsKey for a workflow, whose inputs are named and not ticked */
export function RequestArguments({
  request,
  onChange,
  inputsKey,
}: RequestProps & { inputsKey?: string }): ReactNode {
  const parts = partsOf(request);
  const names = argumentsOf(request);
  const places: Record<string, string> = { path: t('path'), headers: t('header') };
  return (
    <>
      {inputsKey && (
        <TagsInput
          label={t('Its inputs')}
          description={t("Their names in the workflow's start node. Press Enter after each.")}
          value={names}
          onChange={(typed) =>
            onChange(
              withInputs(request, inputsKey, typed.map((name) => name.replace(/[{}]/g, '')).filter(Boolean)),
            )
          }
        />
      )}
      {!inputsKey && parts.length > 0 && (
        <Input.Wrapper label={t('Tick what the model supplies')} labelElement="div" role="group">
          <Stack gap={6} mt={6}>
            {parts.slice(0, SHOWN_PARTS).map((part) => {
              const [place = '', ...keys] = part.at;
              const value =
                asText(part.argument ? exampleOf(request, part.argument) : part.value) ||
                (part.argument ?? '');
              return (
                <Group key={JSON.stringify(part.at)} gap="xs" wrap="nowrap">
                  <Checkbox
                    label={place === 'path' ? `/${value}` : keys.join('.')}
                    ff="monospace"
                    maw="70%"
                    style={{ flexShrink: 0 }}
                    checked={Boolean(part.argument)}
                    onChange={() => onChange(toggle(request, part))}
                  />
                  <Caption truncate>
                    {[places[place], place !== 'path' && value].filter(Boolean).join(': ')}
                  </Caption>
                </Group>
              );
            })}
            {parts.length > SHOWN_PARTS && (
              <Text size="xs">{t('The rest are under "The whole request".')}</Text>
            )}
          </Stack>
        </Input.Wrapper>
      )}
      {names.map((name) => (
        <Argument key={name} {...{ name, request, onChange }} />
      ))}
    </>
  );
}

function Argument({ name, request, onChange }: RequestProps & { name: string }): ReactNode {
  const { description, type = 'string' } = request.parameters?.properties?.[name] ?? {};
  const isInPath = argumentsIn(request.path).includes(name);
  const set = (fields: Record<string, unknown>, isRequired?: boolean): void =>
    onChange(withArgument(request, name, { type, ...fields }, isRequired));
  const example = asText(exampleOf(request, name));
  /** An example stays text until it is complete JSON, so that typing `1.` is not undone. */
  const examplesFor = (text: string, as: unknown): unknown[] | undefined =>
    text
      ? [
          as !== 'string' && JSON.stringify(parseJson(text)) === text.replace(/([,:]) +/g, '$1')
            ? parseJson(text)
            : text,
        ]
      : undefined;
  return (
    <Fieldset legend={name} p="xs" pt={0}>
      <TextInput
        label={t('What it means')}
        value={asText(description)}
        onChange={({ target }) => set({ description: target.value || undefined })}
      />
      <Group gap="xs" mt={6} align="flex-end">
        <TextInput
          label={t('An example, to try it with')}
          flex="1 1 10rem"
          value={example}
          onChange={({ target }) => set({ examples: examplesFor(target.value, type) })}
        />
        <Select
          label={t('Type')}
          w={140}
          data={typeChoices()}
          value={asText(type)}
          onChange={(chosen) => set({ type: chosen, examples: examplesFor(example, chosen) })}
        />
        <Checkbox
          label={t('Required')}
          mb={8}
          disabled={isInPath}
          checked={isInPath || Boolean(request.parameters?.required?.includes(name))}
          onChange={({ target }) => set({}, target.checked)}
        />
      </Group>
    </Fieldset>
  );
}
