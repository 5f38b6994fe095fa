from pulumi_inference.resources.plugin import serve

serve()
