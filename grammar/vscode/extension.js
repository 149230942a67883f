// Starts `hakorune lsp`. All features come from the server.

const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;

exports.activate = async () => {
  const settings = workspace.getConfiguration("hakorune");
  const server = {
    command: settings.get("path", "hakorune"),
    args: ["lsp", ...settings.get("arguments", /** @type {string[]} */ ([]))],
  };
  const documentSelector = [
    { scheme: "file", language: "hakorune" },
    { scheme: "untitled", language: "hakorune" },
    { scheme: "file", pattern: "**/*.ron" },
    { scheme: "file", pattern: "**/hako.toml" },
  ];
  client = new LanguageClient("hakorune", "Hakorune", server, { documentSelector });
  await client.start();
};

exports.deactivate = () => client?.stop();
