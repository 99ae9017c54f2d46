// For the whole repository: `lint` runs eslint from its root.

import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

export default defineConfig(
  { ignores: ["**/target/", "**/node_modules/"] },
  { extends: [js.configs.recommended], languageOptions: { globals: globals.node } },
  { files: ["**/*.{ts,mts,cts}"], extends: [typescript.configs.recommended] },
);
