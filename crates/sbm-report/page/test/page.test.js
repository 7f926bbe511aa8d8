// Drives the pages of the `sbm` binary in headless Chromium. SBM and CHROMIUM may name the programs.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const sbm = resolve(process.env.SBM ?? "../../../target/debug/sbm");
const folder = mkdtempSync(join(tmpdir(), "sbm-page-"));
const MARKUP = `</script><img src=x onerror="document.title='run'"><b>&amp;{script}`;
let browser;

function run(...args) {
  return execFileSync(sbm, [...args, "-q"], { cwd: folder, encoding: "utf8", maxBuffer: 1 << 28 });
}

/** Nine cliques of twelve, in three families of three. */
function writeNested() {
  const name = (node) => (node === 0 ? MARKUP : node === 50 ? "Éponine" : `n${node}`);
  const cell = (node) => `"${name(node).replaceAll('"', '""')}"`;
  const rows = ["source,target"];
  for (let u = 0; u < 108; u++) {
    for (let v = 0; v < u; v++) {
      const together = (size) => Math.floor(u / size) === Math.floor(v / size);
      if (together(12) || (together(36) ? (u + v) % 6 === 0 : u - v === 36 && u % 6 === 0)) rows.push(`${cell(u)},${cell(v)}`);
    }
  }
  writeFileSync(join(folder, "nested.csv"), rows.join("\n"));
}

/** Opens a page, and fails the test on any error or request. */
async function open(context, file, viewport = { width: 1200, height: 800 }) {
  const page = await browser.newPage({ viewport, reducedMotion: "reduce" });
  const [faults, url] = [[], pathToFileURL(join(folder, file)).href];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => faults.push(message.text()));
  page.on("request", (request) => request.url() !== url && faults.push(request.url()));
  context.after(async () => {
    await page.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(url);
  await page.waitForSelector("body.drawn");
  return page;
}

async function find(page, text) {
  await page.fill("#query", text);
  await page.keyboard.press("Enter");
  await page.waitForSelector("#heading:focus");
}

const rows = (page) => page.locator("#rows tr").count();
const heading = (page) => page.textContent("#heading");
const picture = (page) => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(document.getElementById("map").toDataURL())))));

before(async () => {
  const onPath = process.env.PATH.split(delimiter).flatMap((place) => ["chromium", "chromium-browser", "google-chrome"].map((name) => join(place, name)));
  browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? onPath.find(existsSync) });
  writeNested();
  run("detect", "nested.csv", "--plot", "nested.html");
});

after(async () => {
  await browser?.close();
  rmSync(folder, { recursive: true });
});

test("a community opens level by level, down to a node and its edges", async (context) => {
  const page = await open(context, "nested.html");
  assert.equal(await rows(page), 9);
  const whole = await picture(page);
  await page.selectOption("#tier", "0");
  assert.equal(await rows(page), 3);
  for (const [title, length] of [[/^Community . of level 1$/, 3], [/^Community . of level 2$/, 12]]) {
    await page.click("#rows button");
    assert.match(await heading(page), title);
    assert.equal(await rows(page), length);
  }
  assert.notEqual(await picture(page), whole);
  const degree = Number(await page.textContent("#rows td.number"));
  await page.click("#rows button");
  assert.equal(await rows(page), degree);
});

test("a click on the map opens what is under it", async (context) => {
  const page = await open(context, "nested.html");
  await find(page, "n20");
  await picture(page);
  await page.click("#up");
  assert.match(await heading(page), /of level 2$/);
  await find(page, "n77");
  await picture(page);
  await page.evaluate(() => (document.getElementById("heading").textContent = ""));
  await page.click("#map");
  assert.equal(await heading(page), "n77");
});

test("search finds a node without its case and accents", async (context) => {
  const page = await open(context, "nested.html");
  await find(page, "eponi");
  assert.equal(await heading(page), "Éponine");
  await page.fill("#query", "nobody");
  await page.waitForSelector("#match-count:text('0 matches')");
});

test("a name made of markup stays text", async (context) => {
  const page = await open(context, "nested.html");
  await find(page, "<img");
  assert.equal(await heading(page), MARKUP);
  await page.click("#up");
  assert.ok((await page.textContent("#rows")).includes(MARKUP));
  assert.equal(await page.locator("img, b").count(), 0);
  assert.equal(await page.title(), "nested.csv");
});

test("the keyboard is enough, in a narrow window", async (context) => {
  const page = await open(context, "nested.html", { width: 340, height: 640 });
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  for (let presses = 0; (await page.locator("#rows button:focus").count()) === 0; presses++) {
    assert.ok(presses < 10);
    await page.keyboard.press("Tab");
  }
  await page.keyboard.press("Enter");
  assert.match(await heading(page), /of level 2$/);
  await page.focus("#map");
  const before = await picture(page);
  await page.keyboard.press("+");
  assert.notEqual(await picture(page), before);
  await page.keyboard.press("Escape");
  assert.match(await heading(page), /of level 1$/);
});

test("the page of a million nodes is under 10 MB, and finds a node that it does not draw", async (context) => {
  run("generate", "planted", "--nodes", "1000000", "--degree", "6", "--snr", "4", "-o", "large.txt");
  const result = run("detect", "large.txt", "--plot", "large.html");
  assert.ok(statSync(join(folder, "large.html")).size < 1e7);
  const page = await open(context, "large.html");
  for (const node of ["765432", "123457", "999998"]) {
    const community = result.match(new RegExp(`^${node}\t(\\d+)`, "m"))[1];
    await find(page, node);
    assert.match(await page.textContent("#facts"), new RegExp(`ommunity ${community}\\b`));
  }
});

test("points are drawn where they lie, and a click opens their cluster and then one of them", async (context) => {
  const row = (at) => `p${at},${20 * (at % 3) + Math.sqrt(at / 100) * Math.cos(2.4 * at)},${Math.sqrt(at / 100) * Math.sin(2.4 * at)}`;
  writeFileSync(join(folder, "points.csv"), ["id,x,y", ...Array.from({ length: 900 }, (_, at) => row(at))].join("\n"));
  const result = run("cluster", "points.csv", "--plot", "points.html");
  const page = await open(context, "points.html");
  assert.match(await page.textContent("#counts"), /^900 points/);
  await page.click("#map");
  assert.equal(await heading(page), `Cluster ${result.match(/^p1\t(\d+)/m)[1]}`);
  await picture(page);
  await page.click("#map");
  assert.equal(Number((await heading(page)).slice(1)) % 3, 1);
  await find(page, "p899");
  assert.equal(await heading(page), "p899");
});

test("a node in two communities is listed in both", async (context) => {
  const pairs = Array.from({ length: 22 * 22 }, (_, at) => [Math.floor(at / 22), at % 22]).filter(([u, v]) => v < u && (u < 12 || v > 9));
  writeFileSync(join(folder, "shared.csv"), pairs.map(([u, v]) => `n${u},n${v}`).join("\n"));
  run("detect", "shared.csv", "--overlapping", "--plot", "shared.html");
  const page = await open(context, "shared.html");
  await find(page, "n10");
  assert.match(await page.textContent("#facts"), /Community \d, with confidence 100%also in Community \d/);
  for (const community of ["#0", "#1"]) {
    await find(page, community);
    assert.match(await page.textContent("#facts"), /^12 nodes2 of them are in another community too/);
    assert.equal(await rows(page), 12);
  }
});
