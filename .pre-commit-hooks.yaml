# pre-commit builds the hook from this repository, so it works from any git URL.
- id: hpa-doctor
  name: hpa-doctor
  description: Check the autoscalers in manifests, kustomize overlays and Helm charts.
  language: golang
  # An autoscaler is judged with its target, which a commit may not touch, so the whole tree is read.
  # -f is not in args, which a user replaces: without it the hook would check a live cluster.
  entry: hpa-doctor check -f .
  pass_filenames: false
  files: (\.(ya?ml|json|tpl)|(^|/)Kustomization)$
  minimum_pre_commit_version: 3.0.0
