import { SegmentedControl, Textarea } from '@mantine/core';
import { useForm } from '@mantine/form';
import { type ReactNode, useState } from 'react';
import { t } from '../language';
import { ArgumentField, type ArgumentsSchema, asText, faultIn, fieldsOf, fromText } from './argument-field';
import { Form } from './form';
import { isRecord, isSame, parseJson } from './json';
import { Hint } from './text';

type Arguments = Record<string, unknown>;

interface ArgumentsFormProps {
  schema: ArgumentsSchema;
  initial?: Arguments;
  submit: string;
  onSubmit: (args: Arguments, button: string) => Promise<unknown>;
  onEdit?: () => void;
  actions?: ReactNode;
  /** For someone who does not know the schema: fields go by their titles, and there is no JSON view. */
  isPlain?: boolean;
  /** What stands above the fields. */
  children?: ReactNode;
}

/** One field for each argument of a schema, or all of them as raw JSON. Each view takes over what the other holds. */
export function ArgumentsForm({
  schema,
  initial = {},
  submit,
  onSubmit,
  onEdit,
  actions,
  isPlain,
  children,
}: ArgumentsFormProps): ReactNode {
  const fields = fieldsOf(schema);
  const toTexts = (args: Arguments): string[] => fields.map(({ name }) => asText(args[name]));
  const toArguments = (texts: string[]): Arguments =>
    Object.fromEntries(
      fields.flatMap(({ name, type }, index) => (texts[index] ? [[name, fromText(texts[index], type)]] : [])),
    );

  const fitsFields = (args: Arguments): boolean => isSame(toArguments(toTexts(args)), args);

  const [isRaw, setRaw] = useState(!isPlain && !fitsFields(initial));
  const form = useForm({
    initialValues: { texts: toTexts(initial), raw: JSON.stringify(initial, null, 2) },
    onValuesChange: onEdit,
    validate: ({ texts, raw }) =>
      isRaw
        ? {
            raw: isRecord(parseJson(raw)) ? null : t('This must be a JSON object.'),
          }
        : Object.fromEntries(
            fields.map((field, index) => [`texts.${index}`, faultIn(texts[index] ?? '', field)]),
          ),
  });

  function switchView(toRaw: boolean): void {
    if (toRaw) form.setValues({ raw: JSON.stringify(toArguments(form.values.texts), null, 2) });
    else if (form.validate().hasErrors) return;
    else if (!fitsFields(parseJson(form.values.raw) as Arguments))
      return form.setFieldError('raw', t('The form cannot hold all of these arguments.'));
    else form.setValues({ texts: toTexts(parseJson(form.values.raw) as Arguments) });
    setRaw(toRaw);
  }

  return (
    <Form
      form={form}
      submit={submit}
      actions={actions}
      onSubmit={({ texts, raw }, button) =>
        onSubmit(isRaw ? (parseJson(raw) as Arguments) : toArguments(texts), button)
      }
    >
      {children}
      {!isPlain && (
        <SegmentedControl
          size="xs"
          w="fit-content"
          value={isRaw ? 'raw' : 'form'}
          onChange={(view) => switchView(view === 'raw')}
          data={[
            { value: 'form', label: t('Form') },
            { value: 'raw', label: 'JSON' },
          ]}
        />
      )}
      {isRaw && (
        <Textarea label={t('Arguments')} minRows={4} spellCheck={false} {...form.getInputProps('raw')} />
      )}
      {!isRaw && !isPlain && fields.length === 0 && <Hint>{t('It takes no arguments.')}</Hint>}
      {!isRaw &&
        fields.map((field, index) => (
          <ArgumentField
            key={field.name}
            field={field}
            label={(isPlain && asText(field.property.title)) || field.name}
            {...form.getInputProps(`texts.${index}`)}
          />
        ))}
    </Form>
  );
}
