import { Checkbox, Fieldset, Group, Select, Stack, TextInput } from '@mantine/core';
import type { UseFormReturnType } from '@mantine/form';
import { Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { t } from '../../language';
import { asText, typeChoices } from '../../parts/argument-field';
import { AddButton, IconButton } from '../../parts/buttons';
import { Details, Hint } from '../../parts/text';
import { newParameter, type RoutineValues } from './routine-values';

export function ParameterFields({ form }: { form: UseFormReturnType<RoutineValues> }): ReactNode {
  const { parameters } = form.values;
  const add = (): void => form.insertListItem('parameters', newParameter(''));
  return (
    <Details summary={t('Parameters ({count})', { count: parameters.length })}>
      <Stack gap="xs" mt="xs">
        <Hint>
          {t('A parameter is something that the person says each time, such as a room or a temperature.')}
        </Hint>
        {parameters.map(({ schema }, index) => {
          const path = `parameters.${index}`;
          const number = index + 1;
          return (
            <Fieldset key={index} legend={t('Parameter {number}', { number })} p="xs" pt={0}>
              <TextInput label={t('Name')} autoCapitalize="none" {...form.getInputProps(`${path}.name`)} />
              <TextInput
                label={t('What it means')}
                mt={6}
                value={asText(schema.description)}
                onChange={({ target }) =>
                  form.setFieldValue(`${path}.schema.description`, target.value || undefined)
                }
              />
              <Group gap="xs" mt={6} align="flex-end" wrap="nowrap">
                <Select
                  label={t('Type')}
                  flex={1}
                  data={typeChoices()}
                  value={asText(schema.type) || null}
                  onChange={(type) => form.setFieldValue(`${path}.schema.type`, type)}
                />
                <Checkbox
                  label={t('Required')}
                  mb={8}
                  {...form.getInputProps(`${path}.isRequired`, { type: 'checkbox' })}
                />
                <IconButton
                  icon={Trash2}
                  label={t('Remove parameter {number}', { number })}
                  onClick={() => form.removeListItem('parameters', index)}
                />
              </Group>
            </Fieldset>
          );
        })}
        <AddButton variant="default" w="fit-content" onClick={add}>
          {t('Add a parameter')}
        </AddButton>
      </Stack>
    </Details>
  );
}
