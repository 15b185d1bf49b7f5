// Writes the OpenAPI document, the files of the page that shows it, and the types of the dashboard's API client.
import { cp, writeFile } from 'node:fs/promises';
import { NestFactory } from '@nestjs/core';
import openapiTypescript, { astToString } from 'openapi-typescript';
import { AppModule } from '../build/app/app.module.js';
import { describeApi } from '../build/app/openapi.js';

// A preview builds no provider, so it needs no settings and no database.
const app = await NestFactory.create(AppModule.with({}, { database: {}, sealer: {} }), {
  preview: true,
  logger: ['error'],
});
const document = describeApi(app);
for (const name of [
  'swagger-ui.css',
  'swagger-ui-bundle.js',
  'swagger-ui-bundle.js.LICENSE.txt',
  'LICENSE',
  'NOTICE',
])
  await cp(`node_modules/swagger-ui-dist/${name}`, `dist/docs/${name}`);
await writeFile('dist/docs/openapi.json', JSON.stringify(document));
const types = await openapiTypescript(document, { defaultNonNullable: false });
await writeFile('apps/dashboard/src/api/schema.d.ts', astToString(types));
