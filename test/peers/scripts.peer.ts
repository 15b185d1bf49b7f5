import { execFileSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { eventually, until } from '../support/basics.js';
import { Gateway, namesOf, startEndpoint } from '../support/gateway.js';
import { project, save } from '../support/scripts.js';

const BIN = dirname(process.env.SCRIPTS_PYTHON);
const env = { FASTMCP_CHECK_FOR_UPDATES: 'off', UV_OFFLINE: '1', PATH: `${BIN}:${process.env.PATH}` };

const calculator = (head = '') => `${head}
import os, sys
from fastmcp import FastMCP
from rates import RATE

mcp = FastMCP("calculator")
print("key", os.environ["API_KEY"])

@mcp.tool
def convert(amount: int) -> int:
    print("converting", amount)
    return amount * RATE

mcp.run(show_banner=False)
`;

async function start(files, prepare?) {
  const agent = (await startEndpoint()).agent('calculator');
  const folder = project({ '.env': `MCP_ENDPOINT=${agent.address}\nAPI_KEY=open-sesame-1234`, ...files });
  prepare?.(folder);
  const gateway = await Gateway.start({ ...env, HOME: project({}) }, [join(folder, 'calculator.py')]);
  const { id } = (await gateway.api('GET', '/mcp-services')).items.find(({ name }) => name === 'calculator');
  const whenCause = (code) => gateway.serviceWhere(id, ({ health }) => health.cause?.code === code);
  return { agent, folder, gateway, id, whenCause };
}

test('a FastMCP script runs in its .venv, is heard printing, and follows its saves', async () => {
  const { agent, folder, gateway, id, whenCause } = await start(
    { 'calculator.py': calculator(), 'rates.py': 'RATE = 2' },
    (path) => symlinkSync(dirname(BIN), join(path, '.venv')),
  );
  const [script, python] = [join(folder, 'calculator.py'), join(folder, '.venv/bin/python')];
  const convert = () => agent.hear('convert', { amount: 21 });
  await until(() => namesOf(agent.tools)?.includes('convert'));
  expect(await convert()).toBe('42');
  expect((await gateway.api('GET', `/mcp-services/${id}`)).interpreter).toBe(python);
  await eventually(async () => {
    const { lines } = await gateway.api('GET', `/mcp-services/${id}/output`);
    expect(lines.join('\n')).toMatch(/^key \*\*\*$[^]*Starting MCP server[^]*^converting 21$/m);
  });

  save(join(folder, 'rates.py'), 'RATE = 10');
  await eventually(async () => expect(await convert()).toBe('210'));

  save(script, calculator('def broken(:'));
  expect((await whenCause('script_invalid')).health.cause.message).toContain('line 1 of calculator.py');
  expect(await convert()).toMatch(/^The call to calculator failed\. Its script has an error[^/]*$/);

  save(script, calculator('import pptx'));
  const { health } = await whenCause('module_not_installed');
  expect(health.cause.params.fixCommand).toBe(`${python} -m pip install python-pptx`);

  save(script, calculator('import helpers'));
  await whenCause('module_not_found');
  save(join(folder, 'helpers.py'), '');
  await eventually(async () => expect(await convert()).toBe('210'));
  expect(agent.connections).toBe(1);
}, 120_000);

/** No Python fits this marker, so uv needs no index. */
const DEPENDENCIES = `dependencies = ["mcp; python_version < '3'"]`;

test.each([
  ['--script', { 'calculator.py': `# /// script\n# ${DEPENDENCIES}\n# ///\nimport yaml` }],
  [
    '--project',
    {
      'calculator.py': 'import yaml',
      'pyproject.toml': `[project]\nname = "a"\nversion = "1"\n${DEPENDENCIES}`,
    },
  ],
])('uv runs a script with %s, in an environment that has only what it declares', async (option, files) => {
  const { whenCause } = await start(files);
  const { health, interpreter } = await whenCause('module_not_installed');
  expect(interpreter).toMatch(/\/uv run$/);
  expect(health.cause.params.fixCommand).toMatch(new RegExp(`/uv add ${option} \\S+ pyyaml$`));
  // With --frozen, uv only writes the dependency down, and so needs no index.
  execFileSync('sh', ['-c', `${health.cause.params.fixCommand} --frozen`], {
    env: { ...env, HOME: project({}) },
    stdio: 'pipe',
  });
});
