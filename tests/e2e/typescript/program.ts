// Runs through the Automation API, since Pulumi's Node.js host cannot be installed from a package registry.
import * as pulumi from "@pulumi/pulumi";
import { LocalWorkspace } from "@pulumi/pulumi/automation";
import { LLMInferenceService } from "./sdk";

const [stackName, kubeconfig, changes] = process.argv.slice(2);

class Provider extends pulumi.ProviderResource {}

async function program() {
  const provider = new Provider("kubernetes", "cluster", { kubeconfig });
  const engine = { name: "main", resources: { limits: { "nvidia.com/gpu": 2 } } };
  const chat = new LLMInferenceService(
    "chat",
    {
      namespace: stackName,
      settings: { createNamespace: true },
      spec: {
        model: { uri: "hf://Qwen/Qwen3-8B" },
        replicas: 2,
        parallelism: { tensor: 2 },
        labels: { team: provider.id.apply(() => "ml") },
        router: { route: {}, scheduler: {} },
        template: { containers: [engine] },
        ...JSON.parse(changes),
      },
    },
    { providers: [provider] },
  );
  return { url: chat.url, modelNames: chat.modelNames, childNames: chat.childNames };
}

async function main() {
  const options = { workDir: process.cwd() };
  const stack = await LocalWorkspace.createOrSelectStack({ stackName, projectName: "inference", program }, options);
  await stack.preview({ onOutput: (text) => process.stdout.write(text) });
  await stack.up({ onOutput: (text) => process.stdout.write(text) });
}

main().catch((error) => {
  console.error(error.message);
  process.exit(1);
});
