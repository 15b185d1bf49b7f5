// Checks the entries of the tests' MCP Registry against a copy of the registry's server.schema.json.
import { readFileSync } from 'node:fs';
import { Ajv } from 'ajv';

const read = (path) => JSON.parse(readFileSync(path, 'utf8'));

const [schemaPath] = process.argv.slice(2);
if (!schemaPath) throw new Error('Give the path of server.schema.json.');
const isValid = new Ajv({ strict: false, formats: { uri: (text) => URL.canParse(text) } }).compile(
  read(schemaPath),
);
for (const server of read('test/support/registry-servers.json')) {
  if (!isValid(server)) process.exitCode = 1;
  console.log(server.name, isValid.errors ?? 'is valid');
}
