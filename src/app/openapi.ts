import type { INestApplication } from '@nestjs/common';
import type { OpenAPIObject } from '@nestjs/swagger';
import * as swagger from '@nestjs/swagger';
import { z } from 'zod';
import { isRecord, textOf, valueAt } from '../contracts/json.js';
import { applyDocumentation } from '../platform/http/documented.js';
import { warningsSchema } from '../platform/http/warnings.js';
import { product } from '../platform/settings/product.js';

/** The build calls this, and the gateway serves what it wrote. */
export function describeApi(app: INestApplication): OpenAPIObject {
  applyDocumentation(swagger);
  const outline = new swagger.DocumentBuilder()
    .setOpenAPIVersion('3.1.0')
    .setTitle('Switchboard')
    .setDescription('Nodes are called `mcp-servers` in paths.')
    .setVersion(product.version)
    .addBearerAuth({ type: 'http', scheme: 'bearer', bearerFormat: 'API key' })
    .addSecurityRequirements('bearer')
    .build();
  return withWarningsDocumented(swagger.SwaggerModule.createDocument(app, outline));
}

/** Any JSON object that the API answers with may have `warnings`. */
function withWarningsDocumented(document: OpenAPIObject): OpenAPIObject {
  const schemas = document.components?.schemas ?? {};
  const { $schema, ...warnings } = z.toJSONSchema(warningsSchema);
  schemas.Warnings = warnings as (typeof schemas)[string];
  const operations = Object.entries(document.paths).flatMap(([path, item]) =>
    path.startsWith('/api/') ? Object.values(item) : [],
  );
  for (const status of ['200', '201']) {
    for (const operation of operations) {
      const given = valueAt(operation, ['responses', status, 'content', 'application/json', 'schema']);
      const schema =
        isRecord(given) && given.$ref ? schemas[textOf(given.$ref).split('/').at(-1) ?? ''] : given;
      if (isRecord(schema) && isRecord(schema.properties))
        schema.properties.warnings = { $ref: '#/components/schemas/Warnings' };
    }
  }
  return document;
}
