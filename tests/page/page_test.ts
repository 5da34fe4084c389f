// The page as users meet it: the built program, and a real browser.
import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, linkSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, describe, it } from 'node:test';
import { pathToFileURL } from 'node:url';
import { Browser, eventually } from './browser';

const SHOAL = process.argv[2];
const HOSTILE = [
  '</script><script>alert(1)</script>', '<!--<script>', '<img src=x onerror=alert(2)>', '__proto__', 'a&amp;b \\ "c" 魚',
];
const folder = mkdtempSync(join(tmpdir(), 'shoal-page-'));
const browser = new Browser();

const settings = (...assignments: string[]) => assignments.flatMap((assignment) => ['--set', assignment]);
const shoal = (...words: string[]) => spawnSync(SHOAL, words, { cwd: folder, encoding: 'utf8', maxBuffer: 2 ** 28 });
const read = (name: string) => readFileSync(join(folder, name), 'utf8');

let seed = 1;
function below(limit: number): number {
  seed = (seed * 48271) % 2147483647;
  return seed % limit;
}

function writeRows(name: string, count: number, row: (number: number) => [string, unknown][]): string {
  const lines = Array.from({ length: count }, (_, number) => `${JSON.stringify(Object.fromEntries(row(number)))}\n`);
  writeFileSync(join(folder, name), lines.join(''));
  return name;
}

/** Returns what the command printed. */
async function openPageOf(words: string[], screen = {}): Promise<string> {
  const { status, stdout, stderr } = shoal(...words, '--html', 'page.html');
  assert.equal(status, 0, stderr);
  await browser.open(pathToFileURL(join(folder, 'page.html')).href, screen);
  return stdout;
}

function groupsShown(): Promise<string[]> {
  return browser.run(() => [...document.querySelectorAll('#map .outer')].map((shape) =>
    [...shape.querySelectorAll('.signal')].map((signal) => signal.textContent).sort().join(' ')).sort());
}

async function assertSound() {
  assert.deepEqual(browser.problems, []);
  assert.doesNotMatch((await browser.texts('main'))[0], /undefined|NaN|\[object/);
  assert.ok(await browser.run(() => document.documentElement.scrollWidth <= innerWidth), 'the page is too wide');
}

async function withDaemon(words: string[], visit: (address: string) => Promise<void>) {
  const daemon = spawn(SHOAL, words, { stdio: ['ignore', 'ignore', 'pipe'] });
  const ended = once(daemon, 'exit');
  let log = '';
  daemon.stderr.on('data', (text: Buffer) => (log += text.toString()));
  try {
    await visit((await eventually(() => /http:\/\/(127\.0\.0\.1:\d+)\/\s/.exec(log)))[1]);
  } finally {
    daemon.kill();
    await ended;
  }
}

void describe('the page', () => {
  after(async () => {
    await browser.close();
    rmSync(folder, { recursive: true });
  });

  void it('shows the plant, and goes back to before it changed', async () => {
    writeFileSync(join(folder, 'plant.csv'), shoal('simulate', 'plant').stdout);
    const analyze = ['analyze', 'plant.csv', ...settings('window.size=800', 'window.hop=400')];
    assert.equal(await openPageOf(analyze), shoal(...analyze).stdout);
    const lasting = ['alarm valve_a valve_b', 'burner steam_bar steam_flow', 'power_kw rotor_rpm torque'];
    assert.deepEqual(await groupsShown(), [...lasting, 'pump_amps pump_shake']);
    await browser.shows('header p', /burner, steam_bar and steam_flow drive power_kw, rotor_rpm and torque, 2 snapshots later/);
    await browser.shows('#events', /coolant_flow and coolant_temp have stopped moving together/);
    assert.equal((await browser.texts('#hierarchy svg')).length, 4);
    assert.deepEqual((await browser.texts('#matrix text')).slice(0, 3), ['alarm', 'valve_a', 'valve_b']);
    const ends = await browser.run(() => {
      const { left, right, top } = document.querySelector('#map .arrow')?.getBoundingClientRect() ?? new DOMRect();
      return [left - 12, right + 16].map((x) => document.elementFromPoint(x, top)?.closest('.outer')?.textContent);
    });
    assert.match(ends.join(' > '), /burner.* > .*torque/);

    await browser.press('#ruler', [0.9, 0.5], [0.6, 0.5], [0.4, 0.5]);
    await browser.shows('header .when', /Looking back/);
    await browser.shows('#map .outer', /coolant/);
    assert.deepEqual(await groupsShown(), [...lasting, 'coolant_flow coolant_temp'].sort());
    await browser.press('#map .shelf:nth-child(2) .outer');
    await browser.shows('#signals', /^alarm.*valve_atext, in 2 states/);
    await browser.press('#events [title^="coolant"]');
    await browser.shows('#signals', /^coolant_flow.*coolant_temp/);
    await browser.press('#latest');
    await browser.shows('header .when', /^snapshots 4,000 to 4,799$/);
    assert.deepEqual(browser.requests.filter((url) => !/^(file|data):/.test(url)), []);
    await assertSound();
  });

  void it('follows the theme, and fits a telephone', async () => {
    const brightness = () => browser.run(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)?.[0]));
    await openPageOf(['analyze', 'plant.csv'], { width: 390, dark: true });
    assert.ok(await brightness() < 60);
    await browser.press('#theme');
    assert.ok(await brightness() > 200);
    await assertSound();
  });

  void it('keeps names as text', async () => {
    const file = writeRows('names.jsonl', 600, (number) => {
      const level = below(3);
      return [['site', HOSTILE[number % 2]], ...HOSTILE.map((name): [string, number] => [name, level])];
    });
    await openPageOf(['analyze', file, ...settings('input.system=site')]);
    assert.deepEqual(await browser.texts('#systems .clipped'), [HOSTILE[1], HOSTILE[0]]);
    await browser.press('#systems button:last-child');
    await eventually(async () => (await browser.texts('h1'))[0] === HOSTILE[0]);
    assert.deepEqual((await browser.texts('#signals text[font-weight]')).sort(), [...HOSTILE].sort());
    assert.equal((await browser.texts('#map .signal')).length, HOSTILE.length);
    assert.equal(await browser.run(() => document.querySelectorAll('img, script').length), 3);
    await assertSound();
    await assert.rejects(browser.run(() => (document.body.innerHTML = '<b>markup</b>')), /TrustedHTML/);
  });

  void it('is readable at 300 variables', async () => {
    const file = writeRows('wide.jsonl', 200, () => Array.from({ length: 150 }, (_, pair): [string, number][] => {
      const level = below(3);
      return [[`unit${pair}.in`, level], [`unit${pair}.out`, pair < 60 ? level : below(3)]];
    }).flat());
    await openPageOf(['analyze', file, ...settings('structure={search: bounded, max_size: 2}', 'flow.enabled=false')]);
    await browser.shows('header p', /120 of 300 signals move together, in 60 modules/);
    const faults = await browser.run(() => {
      const signals = [...document.querySelectorAll('#map .signal')];
      const boxes = signals.map((signal) => signal.getBoundingClientRect());
      const covers = (a: DOMRect, b: DOMRect) =>
        a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
      return signals.filter((signal, i) => boxes[i].height < 14 || signal.scrollWidth > signal.clientWidth
        || boxes.some((box) => covers(box, boxes[i]))).length;
    });
    assert.equal(faults, 0);
    await browser.press('#matrix canvas', [0.01, 0.01]);
    await browser.shows('#matrix text', /^unit0\.out$/);
    await assertSound();
  });

  void it('draws populations, and says when there is nothing to draw', async () => {
    const file = writeRows('people.jsonl', 1200, (number) =>
      [['town', `\u202e${HOSTILE[number % 4]}`], ['taste', below(4) + (number % 4 < 2 ? 0 : 3)]]);
    await openPageOf(['populations', file, '--by', 'town', ...settings('populations.threshold=0.2')]);
    await browser.shows('header p', /^4 populations: 2 clusters\.$/);
    assert.doesNotMatch((await browser.texts('main'))[0], /\u202e/, 'a name may turn its sentence around');
    assert.equal((await browser.texts('#network circle')).length, 4);
    assert.equal((await browser.texts('#network line')).length, 2);
    await assertSound();
    await openPageOf(['analyze', file, ...settings('window.size=5000')]);
    await browser.shows('header p', /did not fill a window/);
  });

  void it('is written whole or not at all, and never over data', () => {
    const plant = read('plant.csv');
    linkSync(join(folder, 'plant.csv'), join(folder, 'link.html'));
    writeFileSync(join(folder, 'other.csv'), 'a,b\n1,2\n1,2,3\n');
    writeFileSync(join(folder, 'old.html'), 'old');
    const before = readdirSync(folder);
    for (const out of ['plant.csv', 'link.html', 'other.csv', '.', 'absent/page.html']) {
      const { status, stderr } = shoal('analyze', 'plant.csv', '--html', out);
      assert.equal(status, 2, out);
      assert.match(stderr, /--html/);
    }
    assert.equal(shoal('analyze', 'other.csv', '--html', 'old.html').status, 1);
    assert.equal(spawnSync('sh', ['-c', '"$0" analyze plant.csv --html old.html >>old.html', SHOAL], { cwd: folder }).status, 2);
    const cramped = 'trap "" XFSZ; ulimit -f 100; exec "$0" analyze plant.csv --html old.html';
    assert.match(spawnSync('sh', ['-c', cramped, SHOAL], { cwd: folder, encoding: 'utf8' }).stderr, /cannot write .*old\.html/);
    assert.deepEqual([read('plant.csv'), read('old.html'), readdirSync(folder)], [plant, 'old', before]);
    chmodSync(join(folder, 'old.html'), 0o600);
    assert.equal(shoal('analyze', 'plant.csv', '--html', 'old.html').status, 0);
    assert.match(read('old.html'), /Redistribution and use in source and binary forms[^]*<\/html>\n$/);
    assert.equal(statSync(join(folder, 'old.html')).mode & 0o777, 0o600);
  });

  void it('follows the daemon, through a stop and a restart', async () => {
    let listen = '';
    const demo = ['demo', '--snapshots', '1000000', ...settings('window.hop=100', 'publish={fleet: true, fleet_every: 1s}')];
    await withDaemon(demo, async (address) => {
      listen = address;
      await browser.open(`http://${address}/`);
      await browser.shows('#map .outer', /burner/);
      const [first] = await browser.texts('header .when');
      await eventually(async () => (await browser.texts('header .when'))[0] !== first);
      await browser.shows('#signals', /burner/);
      await browser.shows('#systems', /The fleet.*plant/);
      await browser.press('#systems button');
      await browser.shows('#network text', /^plant$/);
      await browser.press('#network circle');
      await browser.shows('#map .outer', /burner/);
      assert.deepEqual(browser.requests.filter((url) => !url.startsWith(`http://${address}/`) && !url.startsWith('data:')), []);
    });
    await browser.shows('#notice', /does not answer|stopping/);

    const noBroker = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1').unref();
    await once(noBroker, 'listening');
    const brokers = `kafka.brokers=127.0.0.1:${(noBroker.address() as AddressInfo).port}`;
    await withDaemon(['serve', ...settings(brokers, `http.listen=${listen}`)], async () => {
      await browser.shows('#notice', /has restarted.*not ready/);
      await browser.shows('header p', /no such system at present/);
    });
    await assertSound();
  });
});
