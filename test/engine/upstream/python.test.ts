import { realpathSync } from 'node:fs';
import { join, relative } from 'node:path';
import { ProgramOutput } from '../../../src/engine/upstream/drivers/program/output.js';
import { launchOf } from '../../../src/engine/upstream/drivers/program/python.js';
import { sourcesOf } from '../../../src/engine/upstream/drivers/program/script.js';
import { explainTraceback } from '../../../src/engine/upstream/drivers/program/traceback.js';
import { reactivate } from '../../../src/platform/settings/python-environment.js';
import { importError, project } from '../../support/scripts.js';

const VENV = { '.venv/bin/python': '' };
const UV = { 'bin/uv': '' };
const DECLARED = { 'pyproject.toml': '[project]\ndependencies = ["mcp"]' };
const INLINE = {
  'tools.py': '# /// script\r\n# requires-python = ">=3.10"\r\n# dependencies = ["mcp"]\r\n# ///\r\n',
};
const UV_VENV = { ...VENV, '.venv/pyvenv.cfg': 'uv = 0.14.0' };
const INSTALLED = { '.venv/lib/python3.12/site-packages/mcp_git-1.0.dist-info/RECORD': '' };
const ACTIVE = { 'active/bin/python': '' };

/** A program in a new folder. Its PATH is that folder's `bin`, and its active environment that folder's `active`. */
function program(files, line = 'python tools.py') {
  const cwd = realpathSync(project({ 'tools.py': '', 'bin/python3': '', ...files }));
  const [command, ...args] = line.split(' ');
  const env = { PATH: join(cwd, 'bin'), VIRTUAL_ENV: join(cwd, 'active') };
  const config = { transport: 'stdio' as const, command, args, cwd, env };
  return { config, short: (text) => text?.replaceAll(cwd, '@') };
}

describe('the interpreter', () => {
  test.each([
    ['that on the PATH', {}, '@/bin/python3 tools.py'],
    ['the active one', ACTIVE, '@/active/bin/python tools.py'],
    ['a .venv, before the active one', { ...VENV, ...ACTIVE }, '@/.venv/bin/python tools.py'],
    ['a venv', { 'venv/bin/python': '' }, '@/venv/bin/python tools.py'],
    ['uv for a project', { ...UV, ...DECLARED }, '@/bin/uv run --project @ python tools.py'],
    ['uv for inline metadata', { ...UV, ...INLINE }, '@/bin/uv run --script @/tools.py'],
    [
      'uv for its own .venv',
      { ...UV, ...DECLARED, ...UV_VENV, ...INSTALLED, 'uv.lock': '' },
      '@/bin/uv run --project @ python tools.py',
    ],
    [
      'uv again after a start that installed nothing',
      { ...UV, ...DECLARED, ...UV_VENV },
      '@/bin/uv run --project @ python tools.py',
    ],
    [
      'not uv for a .venv that was filled by hand',
      { ...UV, ...DECLARED, ...UV_VENV, ...INSTALLED },
      '@/.venv/bin/python tools.py',
    ],
    [
      "not uv for another tool's .venv",
      { ...UV, ...DECLARED, ...VENV, 'uv.lock': '' },
      '@/.venv/bin/python tools.py',
    ],
    [
      'the active one, before uv for a project',
      { ...UV, ...DECLARED, ...ACTIVE },
      '@/active/bin/python tools.py',
    ],
    [
      'the active one, before uv for inline metadata',
      { ...UV, ...INLINE, ...ACTIVE },
      '@/active/bin/python tools.py',
    ],
    [
      'not uv for empty lists',
      {
        ...UV,
        'pyproject.toml': '[project]\ndependencies = []',
        'tools.py': '# /// script\n# dependencies = []\n# ///\n',
      },
      '@/bin/python3 tools.py',
    ],
    ['not uv without dependencies', { ...UV, 'pyproject.toml': '[tool.ruff]' }, '@/bin/python3 tools.py'],
    ['not uv where that is missing', DECLARED, '@/bin/python3 tools.py'],
  ])('is %s', (_, files, line) => {
    const { config, short } = program(files);
    expect(short(launchOf(config).words.join(' '))).toBe(line);
  });

  test.each([
    ['python -m mcp_git', { ...VENV, ...INSTALLED }, '@/.venv/bin/python -m mcp_git'],
    ['python -m mcp_time', { ...VENV, ...INSTALLED }, '@/bin/python3 -m mcp_time'],
    [
      'python tools.py --directory data',
      { 'data/.venv/bin/python': '' },
      '@/bin/python3 tools.py --directory data',
    ],
    ['python -X utf8 tools.py a', { ...UV, ...INLINE }, '@/bin/uv run --script @/tools.py a'],
  ])('is chosen for %s', (given, files, line) => {
    const { config, short } = program(files, given);
    expect(short(launchOf(config).words.join(' '))).toBe(line);
  });

  test.each(['/usr/bin/python3', 'python3.12'])('stays %s', (command) => {
    const { config } = program({ ...VENV, ...UV, ...INLINE }, `${command} tools.py`);
    expect(launchOf(config).words).toEqual([command, 'tools.py']);
  });

  test.each(['.venv/Scripts/python.exe', 'active/python.exe'])('is %s on Windows', (path) => {
    const { config, short } = program({ [path]: '' });
    expect(short(launchOf(config, 'win32').python)).toBe(`@/${path}`);
  });

  test("comes first on the script's PATH", () => {
    const { config, short } = program(VENV, 'python -m tools');
    expect(short(launchOf(config).env.PATH)).toBe('@/.venv/bin:@/bin');
  });

  test("of an earlier start replaces conda's base, and no environment that a person has activated", () => {
    const earlier = project({ 'conda-meta/history': '' });
    const after = (variables) => (reactivate(variables, earlier), variables);
    expect(after({ CONDA_PREFIX: '/conda', CONDA_DEFAULT_ENV: 'base' }).CONDA_PREFIX).toBe(earlier);
    expect(after({ CONDA_PREFIX: '/mine', CONDA_DEFAULT_ENV: 'mine' }).CONDA_PREFIX).toBe('/mine');
    expect(after({ VIRTUAL_ENV: '/mine' })).toEqual({ VIRTUAL_ENV: '/mine' });
  });
});

describe('a missing module', () => {
  function adviceFor(module, files, line?) {
    const { config, short } = program(files, line);
    const lines = importError('tools.py', module).split('\n');
    const { code, params } = explainTraceback(lines, config, launchOf(config));
    return short(params.fixCommand) ?? code;
  }

  test.each([
    ['requests', VENV, '@/.venv/bin/python -m pip install requests'],
    ['cv2', VENV, '@/.venv/bin/python -m pip install opencv-python'],
    [
      'dotenv',
      { 'requirements.txt': 'python_dotenv>=1' },
      '@/bin/python3 -m pip install -r @/requirements.txt',
    ],
    ['yaml', { ...UV, ...DECLARED }, '@/bin/uv add --project @ pyyaml'],
    ['yaml', { ...UV, ...INLINE }, '@/bin/uv add --script @/tools.py pyyaml'],
    ['mcp', UV_VENV, 'uv pip install --python @/.venv/bin/python mcp'],
    [
      'mcp',
      { 'lib/python3/EXTERNALLY-MANAGED': '' },
      '@/bin/python3 -m venv --system-site-packages @/.venv && @/.venv/bin/python -m pip install mcp',
    ],
  ])('%s gets the command for its environment (%#)', (module, files, command) => {
    expect(adviceFor(module, files)).toBe(command);
  });

  function commandWith(python) {
    const { config } = program({});
    const lines = importError('tools.py', 'mcp').split('\n');
    return explainTraceback(lines, config, { ...launchOf(config), python }).params.fixCommand;
  }

  test('gets a command in which a path with a space is quoted', () => {
    expect(commandWith('/my env/bin/python')).toBe("'/my env/bin/python' -m pip install mcp");
  });

  test('gets a command in which no kind of quote ends a path for PowerShell', () => {
    const { platform } = process;
    Object.defineProperty(process, 'platform', { value: 'win32' });
    const command = commandWith("C:/Li’s 'x/python.exe");
    Object.defineProperty(process, 'platform', { value: platform });
    expect(command).toBe("& 'C:/Li’’s ''x/python.exe' -m pip install mcp");
  });

  test('gets no command that would be cut short', () => {
    expect(commandWith(`/${'a'.repeat(574)}/python`)).toBeUndefined();
  });

  test('gets a command that works in any folder', () => {
    expect(adviceFor('mcp', VENV, '.venv/bin/python tools.py')).toBe('@/.venv/bin/python -m pip install mcp');
  });

  test.each([
    ['utils', {}],
    ['weather', { 'parts/weather.py': '' }],
    ['weather', { '__pycache__/weather.cpython-311.pyc': '' }],
    ['mcp.server.fastmcp', {}],
    ['winreg', {}],
  ])('%s is not to be installed (%#)', (module, files) => {
    expect(adviceFor(module, files)).toBe('module_not_found');
  });

  test('is not to be installed if it is the script of `python -m`', () => {
    expect(adviceFor('calculator', {}, 'python -m calculator')).toBe('module_not_found');
  });
});

test("an error is placed at the owner's last line, and not in a library", () => {
  const { config } = program({});
  const traceback = `Traceback (most recent call last):
  File "/home/me/tools.py", line 3, in <module>
    key = os.environ["KEY"]
  File "/usr/lib/python3.11/os.py", line 679, in __getitem__
KeyError: 'KEY'`;
  expect(explainTraceback(traceback.split('\n'), config, launchOf(config)).message).toBe(
    "The script ended with an error at line 3 of tools.py: KeyError: 'KEY'",
  );
});

test("an error of Node's is placed in the owner's file, and never in a package", () => {
  const { config } = program({}, 'node a.js');
  const explain = (...lines) => explainTraceback(lines, config, launchOf(config))?.message;
  expect(explain('file:///me/a.js:4', 'SyntaxError: Invalid token')).toBe(
    'The script cannot start. Correct line 4 of a.js, and save it: SyntaxError: Invalid token',
  );
  expect(explain('/me/node_modules/b/index.js:4', "SyntaxError: Unexpected token '?'")).toBeUndefined();
});

describe('the watched files', () => {
  function watched(files, line?) {
    const { config } = program(files, line);
    return sourcesOf(config).map((path) => relative(config.cwd, path));
  }

  test("are the script and the owner's files that it imports", () => {
    const files = {
      'tools.py': 'import os, first\nfrom parts import (\n  second,\n)',
      'first.py': '',
      'parts/second.py': 'from .third import x',
      'parts/third.py': '',
      'unused.py': '',
    };
    expect(watched(files)).toEqual(['tools.py', 'first.py', 'parts/second.py', 'parts/third.py']);
    const script = "import a from './b.js'; require('./data.json')";
    expect(watched({ 'a.js': script, 'b.js': '', 'data.json': '' }, 'node a.js')).toEqual(['a.js', 'b.js']);
  });

  test.each(['python -m tools', 'uv run tools.py', './tools.py', 'uv run tools.py --directory data'])(
    'are found in %s',
    (line) => {
      expect(watched({}, line)).toEqual(['tools.py']);
    },
  );

  test('are found in the folder that uv is given', () => {
    expect(watched({}, 'uv --directory parts run tools.py')).toEqual(['parts/tools.py']);
  });

  test.each([
    'npx -y server tools.py',
    'uvx server tools.py',
    'python -m server tools.py',
    'node node_modules/a/b.js',
  ])('are none for %s', (line) => expect(watched({}, line)).toEqual([]));
});

test('the output shows no part of a secret, whether its line is unfinished or its start was dropped', () => {
  const output = new ProgramOutput((text) => text.replaceAll('open-sesame', '***'));
  output.addStderr(Buffer.from('one\nkey open-'));
  output.addLine(Buffer.from('two'));
  expect(output.lines).toEqual(['one', 'two']);
  output.addStderr(Buffer.from('sesame\n'));
  expect(output.lines).toEqual(['one', 'two', 'key ***']);
  output.addLine(Buffer.from('open-sesame '.repeat(5000)));
  output.addLine(Buffer.from('three'));
  expect(output.lines).toEqual(['three']);
});
