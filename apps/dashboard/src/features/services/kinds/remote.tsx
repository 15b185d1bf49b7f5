import { Select } from '@mantine/core';
import { t } from '../../../language';
import { required } from '../../../parts/form';
import { isElsewhere } from '../../../parts/secret-input';
import { HttpFields, HttpPerNodeFields } from '../fields/http-fields';
import {
  HTTP_LINKED,
  httpDefinitionOf,
  httpRules,
  type HttpValues,
  httpValuesOf,
  shownUrlOf,
} from '../fields/http-values';
import { defineKind } from '../service-kind';

const isMoved = ({ url, storedUrl }: HttpValues): boolean => isElsewhere(url, storedUrl);

/** An MCP server at a URL. */
export const remote = defineKind<HttpValues>({
  transports: ['auto', 'http', 'sse'],
  labelOf: ({ transport }) => (transport === 'sse' ? 'SSE' : 'HTTP'),
  targetOf: shownUrlOf,
  addLabel: () => t('a URL'),
  valuesOf: httpValuesOf,
  definitionOf: (values) => httpDefinitionOf(values, isMoved(values)),
  validate: { url: required, ...httpRules(isMoved) },
  linked: HTTP_LINKED,
  Fields: (props) => (
    <HttpFields
      {...props}
      urlField={{ label: t('URL'), placeholder: 'https://example.com/mcp' }}
      isMoved={isMoved(props.form.values)}
    >
      <Select
        label={t('Transport')}
        data={[
          { value: 'auto', label: t('Detect') },
          { value: 'http', label: 'Streamable HTTP' },
          { value: 'sse', label: 'SSE' },
        ]}
        {...props.form.getInputProps('transport')}
      />
    </HttpFields>
  ),
  MoreFields: HttpPerNodeFields,
});
