// Writes the types of the dashboard's API client from the built gateway's OpenAPI document.
import { writeFile } from 'node:fs/promises';
import { NestFactory } from '@nestjs/core';
import openapiTypescript, { astToString } from 'openapi-typescript';
import { AppModule } from '../dist/app/app.module.js';
import { describeApi } from '../dist/app/openapi.js';

// A preview builds no provider, so it needs no settings and no database.
const app = await NestFactory.create(AppModule.with({}, { database: {}, sealer: {} }), {
  preview: true,
  logger: ['error'],
});
const types = await openapiTypescript(describeApi(app), { defaultNonNullable: false });
await writeFile('apps/dashboard/src/api/schema.d.ts', astToString(types));
