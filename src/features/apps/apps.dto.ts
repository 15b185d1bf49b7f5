import { z } from 'zod';
import { faultSchema } from '../../platform/errors/problem.js';
import { listOf } from '../../platform/http/dto.js';
import { catalogSchema } from '../services/services.dto.js';

/** A host, perhaps with a wildcard, a scheme, a port or a path. Anything else could smuggle in a keyword or a directive. */
const SOURCE = /^((https?|wss?):\/\/)?(\*\.)?[a-z\d][a-z\d.-]*(:(\d+|\*))?(\/[\w./~%-]*)?$/i;

const domains = z
  .array(z.unknown())
  .catch([])
  .transform((all) =>
    all.filter((source): source is string => typeof source === 'string' && SOURCE.test(source)).slice(0, 50),
  );

/** Keeps of a declared policy what is safe to put in a header. */
export const declaredCspSchema = z.preprocess(
  (csp) => (csp instanceof Object && !Array.isArray(csp) ? csp : {}),
  z.object({
    connectDomains: domains,
    resourceDomains: domains,
    frameDomains: domains,
    baseUriDomains: domains,
  }),
);

export const PERMISSIONS = ['camera', 'microphone', 'geolocation', 'clipboardWrite'] as const;

const rules = z.object({
  csp: z.record(z.string(), z.array(z.string())),
  permissions: z.array(z.enum(PERMISSIONS)),
});

export const templateSchema = rules
  .extend({
    html: z.string(),
    appsOrigin: z
      .string()
      .nullable()
      .describe('Where the sandbox is served with an origin of its own, if anywhere.'),
  })
  .meta({ id: 'AppTemplate' });

export const appListSchema = listOf(
  rules.partial().extend({ uri: z.string(), tools: z.array(z.string()), error: faultSchema.optional() }),
);

export const appResourcesSchema = catalogSchema.pick({ resources: true, resourceTemplates: true });

export type AppResourcesDto = z.infer<typeof appResourcesSchema>;
export type TemplateDto = z.infer<typeof templateSchema>;
export type AppListDto = z.infer<typeof appListSchema>;
