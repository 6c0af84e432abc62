// Takes every view in light and dark, wide and narrow, for a person to look at.
// Usage: CTX=path/to/ctx node screenshots.js FOLDER [PATTERN]

import path from "node:path";

import { Lab } from "./lab.js";
import { EMPTY_VIEWS, LOCAL_VIEWS, TEAM_VIEWS, project } from "./scene.js";

const [folder, pattern = ""] = process.argv.slice(2);
const lab = new Lab();

async function shoot(page, group, views) {
  for (const [name, url] of Object.entries(views).filter(([name]) => `${group}-${name}`.match(pattern))) {
    await page.goto(url);
    for (const width of [1200, 390]) {
      await page.setViewportSize({ width, height: 700 });
      for (const colorScheme of ["light", "dark"]) {
        await page.emulateMedia({ colorScheme });
        await page.screenshot({
          path: path.join(folder, `${width}-${colorScheme}-${group}-${name}.png`),
          fullPage: true,
        });
      }
    }
  }
}

try {
  const { dev, url, logIn } = await project(lab);
  const newcomer = logIn(lab.person("newcomer"));
  await shoot(await lab.tab(await lab.ui(dev)), "local", LOCAL_VIEWS);
  await shoot(await lab.tab(await lab.ui(newcomer)), "empty", EMPTY_VIEWS);
  await shoot(await lab.tab(url), "team", { "sign-in": "/" });
  await shoot(await lab.signIn(url, dev.token), "team", TEAM_VIEWS);
  await shoot(await lab.signIn(url, newcomer.token), "empty", { repos: "/" });
} finally {
  await lab.close();
}
