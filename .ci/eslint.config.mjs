// Lints the explorer. From the repository's root: eslint --config .ci/eslint.config.mjs src
import { readFileSync, readdirSync } from "node:fs";
import js from "@eslint/js";
import globals from "globals";

// The scripts share one scope, so each may use what the others declare at their top level.
const scripts = readdirSync("src", { recursive: true }).filter((name) => name.endsWith(".js")).map((name) => `src/${name}`);
const texts = new Map(scripts.map((file) => [file, readFileSync(file, "utf8")]));
const declaredIn = (text) => [...text.matchAll(/^(?:const|class|(?:async )?function) (\w+)/gm)].map((match) => match[1]);

export default scripts.map((file) => {
  const others = scripts.filter((each) => each !== file).map((each) => texts.get(each));
  const usedByOthers = declaredIn(texts.get(file)).filter((name) => others.some((text) => new RegExp(`\\b${name}\\b`).test(text)));
  const shared = Object.fromEntries(["d3", ...others.flatMap(declaredIn)].map((name) => [name, "readonly"]));
  return {
    files: [file],
    languageOptions: { sourceType: "script", globals: { ...globals.browser, ...shared } },
    rules: {
      ...js.configs.recommended.rules,
      "no-unused-vars": ["error", { varsIgnorePattern: `^(${usedByOthers.join("|")})$` }],
      "eqeqeq": "error",
      "no-eval": "error",
      "no-shadow": "error",
      "prefer-const": "error",
      "strict": ["error", "global"],
      "no-restricted-syntax": [
        "error",
        {
          selector: "AssignmentExpression > MemberExpression.left[property.name=/^on[a-z]+$/]",
          message: "Use addEventListener. A handler property that returns false cancels the key or click.",
        },
        {
          selector: "Identifier[name=/^(innerHTML|outerHTML|insertAdjacentHTML)$/]",
          message: "Build elements with el(), so that a page's text stays text.",
        },
      ],
    },
  };
});
