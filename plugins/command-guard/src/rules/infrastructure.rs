use guard_kit::Rule;
use shell_analysis::Run;
use shell_analysis::text::any_matches;

pub const DESTROY_STACK: Rule = Rule::deny(
    "destroy-stack",
    "tear down deployed infrastructure, or lose track of it",
    "Show the user a plan or preview, and let them apply it.",
)
.commands(&[
    "terraform|tofu|terragrunt|cdktf destroy|destroy-all",
    "terragrunt run-all|run destroy",
    "terraform|tofu|terragrunt .. apply -destroy|--destroy",
    "terraform|tofu state rm !-dry-run",
    "terraform|tofu workspace delete",
    "pulumi destroy|down",
    "pulumi stack rm",
    "cdk|aws-cdk|helmfile|vagrant|kamal destroy|remove",
    "serverless|sls|sst remove",
    "sam|amplify delete",
    "azd down",
    "eksctl|kops delete",
    "kubeadm|talosctl reset",
]);

pub const DELETE_CLUSTER_DATA: Rule = Rule::deny(
    "cluster-delete",
    "delete a namespace, node, volume or release, or all objects of a kind",
    "Preview it with `--dry-run`, and delete single objects by name.",
)
.commands(&[
    "kubectl|oc delete ns|namespace*|ns/*|project|projects|project/*|node|nodes|node/*|crd*|customresourcedefinition*|all",
    "kubectl|oc delete pv|pv/*|*pvc*|persistentvolume*",
    "kubectl|oc delete --all|-A|--all-namespaces",
    "helm uninstall|delete|del|un",
    "argocd app delete",
    "flux|istioctl uninstall",
]);

pub const DELETE_WORKLOAD: Rule = Rule::ask(
    "cluster-delete-workload",
    "take down a running service or a local cluster",
    "To restart one, use `kubectl rollout restart`.",
)
.commands(&[
    "kubectl|oc delete deploy|deploy/*|deploy,*|deployment*|sts*|statefulset*|ds|daemonset*",
    "kubectl|oc delete svc*|service|services|service/*|ing|ingress*|secret*",
    "kubectl|oc delete -f|-k|--filename|--kustomize",
    "docker stack|service rm",
    "minikube|kind|k3d .. delete",
]);

pub const DELETE_CLOUD: Rule = Rule::deny(
    "cloud-delete",
    "delete cloud resources and the data in them",
    "List what is there, and leave deleting it to the user.",
)
.commands(&[
    "aws * delete-*|terminate-*|purge-queue|schedule-key-deletion|close-account \
     !delete-message*|delete-item|delete-object|delete-tags|delete-*-tagging|delete-alarms|delete-change-set",
    "gcloud|az|doctl|hcloud|oci|linode-cli|scw|openstack|ibmcloud .. delete|terminate|purge",
    "doctl .. rm",
])
.unless(|run, _| is_about_the_tool(run));

pub const DELETE_STORAGE: Rule = Rule::deny(
    "storage-delete",
    "empty or delete a bucket, or a whole folder in one",
    "Preview it with a dry run, and delete single objects by name.",
)
.commands(&[
    "aws s3 rb",
    "aws s3 rm --recursive",
    "gsutil|s3cmd|mc rb",
    "gsutil|s3cmd|mc rm|del -r|-R|--recursive",
    "gcloud storage rm -r|-R|--recursive",
    "az storage .. delete-batch",
    "azcopy rm|remove --recursive",
    "rclone purge|delete !-n",
]);

pub const MIRROR_STORAGE: Rule = Rule::ask(
    "storage-mirror",
    "delete whatever a bucket holds that the source does not",
    "Preview it with a dry run, or copy without deleting.",
)
.commands(&[
    "aws s3 sync --delete",
    "gsutil rsync -d !-n",
    "gcloud storage rsync --delete-unmatched-destination-objects",
    "rclone sync !-n",
]);

pub const DELETE_VOLUMES: Rule = Rule::deny(
    "volume-delete",
    "delete container volumes, where databases keep their data, or every unused image",
    "Stop or remove the containers, and keep the volumes.",
)
.commands(&[
    "docker|podman volume rm|remove|prune",
    "docker|podman system prune --volumes|-a|--all",
    "docker|podman compose down -v|--volumes",
    "docker-compose|podman-compose down -v|--volumes",
    "podman system reset",
]);

pub const DELETE_HOSTED: Rule = Rule::deny(
    "hosted-delete",
    "delete a hosted repository, release, package, application or database",
    "Leave that to the user.",
)
.commands(&[
    "gh|glab repo|release delete",
    "gh api .. DELETE .. *repos/* !*repos/*/*/*",
    "npm|pnpm unpublish !run|run-script",
    "heroku destroy|apps:destroy|apps:delete|addons:destroy",
    "fly|flyctl|turso .. destroy",
    "fly|flyctl apps|volumes|volume delete|rm|remove",
    "vercel remove|rm",
    "vercel project|projects remove|rm",
    "netlify sites:delete",
    "railway delete|down",
    "wrangler delete",
    "wrangler d1|r2|kv|pages .. delete !key|object",
    "firebase firestore:delete|database:remove|hosting:disable|*:databases:delete",
    "supabase|neonctl|pscale|atlas projects|database|databases|clusters delete",
]);

/// `gcloud help … delete` and `gcloud config … delete` touch no resource. After the verb, such a word names one.
fn is_about_the_tool(run: &Run) -> bool {
    let mut before_verb = run.args.iter().take_while(|arg| !any_matches("delete*|terminate*|purge*|rm", arg));
    run.program != "aws" && before_verb.any(|arg| any_matches("config|configurations|help", arg))
}
