// Stands in for the SDK that a newer CLI generates. tests/newest runs the same program with the real one.
import * as pulumi from "@pulumi/pulumi";

export class LLMInferenceService extends pulumi.ComponentResource {
  declare readonly url: pulumi.Output<string>;
  declare readonly modelNames: pulumi.Output<string[]>;
  declare readonly childNames: pulumi.Output<string[]>;

  constructor(name: string, args: pulumi.Inputs, opts: pulumi.ComponentResourceOptions) {
    const outputs = { url: undefined, modelNames: undefined, childNames: undefined };
    super("pulumi-inference:index:LLMInferenceService", name, { ...args, ...outputs }, opts, true);
  }
}
