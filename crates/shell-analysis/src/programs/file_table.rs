//! How well-known programs treat their arguments. The first row that matches counts.

use super::usage::Operands::{
    Addition, AfterExpression, AfterScript, Before, Each, Keyed, Mirror, Names, Search, Transfer,
};
use super::usage::{Usage, uses};
use crate::access::Action::{
    Copy, Delete, DeleteTree, Edit, Move, Overwrite, Pass, Read, SetPermissions, SetTreePermissions,
};

/// A program loads its settings or its key from these options' files without showing them, or leaves them alone.
pub const UNKNOWN_PROGRAM: Usage = uses("", Each(Pass))
    .files(&[(
        "--from-file|--from-env-file|--body-file|--notes-file|--data-file|--upload-file|\
        --input|--body|--file|--source",
        Pass,
    )])
    .valued(
        "-i|-e|-k|-m|-t|-g|-run|--*env*|--*key*|--*cert*|--*config*|--*exclude*|--*ignore*|--*ssl*|--*tls*|\
        --*secret*|--*cred*|--*identity*|--name|--title|--message|--grep|--search|--query|--watch|--filter|--ca|--pem|\
        -var-file|--var-file",
    );

const GREP_OPTIONS: &str =
    "-A|-B|-C|-m|--exclude|--exclude-dir|--ignore|--ignore-dir|--max-count|--max-depth|--*-context|--context";
const RIPGREP_OPTIONS: &str = "-A|-B|-C|-d|-E|-j|-m|-M|-r|-t|-T|--type|--type-not|--type-add|--ignore-file|\
    --max-count|--max-depth|--max-columns|--max-filesize|--*-context|--context|\
    --color|--colors|--sort|--sortr|--replace|--threads|--encoding";
const YQ_OPTIONS: &str = "-o|-p|-I|--output-format|--input-format|--indent|--arg|--argjson";
const RSYNC_OPTIONS: &str = "-e|-f|--rsh|--exclude|--exclude-from|--include|--filter";
const CLOUD_OPTIONS: &str = "-x|--exclude|--include|--profile|--region|--acl|--endpoint-url";

pub const USAGES: &[Usage] = &[
    // Programs that show at most a file's name, size or fingerprint, or use a key without showing it.
    uses(
        "echo|printf|ls|test|[|true|:|mkdir|rmdir|touch|stat|file|du|df|wc|tree|find|fd|fdfind|eza|exa|lsof|lsattr",
        Names,
    ),
    uses("basename|dirname|realpath|readlink|which|type|mktemp|man|sleep|exit|return|set|getfacl|namei", Names),
    uses("sha*sum|md5|md5sum|cksum|cmp|ssh-add|ssh-keygen|ssh-copy-id|mkcert|keytool|venv|virtualenv|direnv", Names),
    uses("uv venv", Names),
    uses("terraform|tofu fmt !-diff", Names),
    uses("rm|rsync|sed|cp|mv --help|--version !--", Names),
    // git
    uses("git rm --cached|-n|--dry-run", Names),
    uses("git rm", Each(Delete)),
    uses("git mv", Transfer(Move)),
    uses("git add !-n|--dry-run", Each(Copy)),
    uses("git diff|show|blame|cat-file !--stat|--shortstat|--numstat|--name-only|--name-status|--quiet", Each(Read))
        .valued("-S|-G"),
    uses("git log -p|--patch", Each(Read)).valued("-S|-G|--grep"),
    uses("git grep !-l|-q|-c", Search("-e")).valued(GREP_OPTIONS),
    uses("git", Names),
    // Searching and filtering
    uses("grep|egrep|fgrep|rg -q|-l|-c|--quiet|--count|--files|--files-with*", Names),
    uses("rg", Search("-e|-f|--regexp|--file")).files(&[("-g|--glob|--iglob", Read)]).valued(RIPGREP_OPTIONS),
    uses("grep|egrep|fgrep|zgrep|ag|ack", Search("-e|-f|--regexp|--file"))
        .files(&[("--include", Read)])
        .valued(GREP_OPTIONS),
    uses("sed|gsed -i|--in-place", AfterScript(Edit, "-e|-f|--expression")),
    uses("sed|gsed", AfterScript(Read, "-e|-f|--expression")),
    uses("perl|ruby -i", AfterScript(Edit, "-e|-E")),
    uses("perl|ruby", AfterScript(Read, "-e|-E")),
    uses("awk|gawk|mawk", AfterScript(Read, "-f")).valued("-F|-v"),
    uses("yq -i|--inplace", AfterScript(Edit, "")).valued(YQ_OPTIONS),
    uses("yq e|eval|ea|eval-all", AfterExpression).valued(YQ_OPTIONS),
    uses("yq", AfterExpression).valued(YQ_OPTIONS),
    uses("jq", AfterScript(Read, "-f|--from-file"))
        .files(&[("--slurpfile|--rawfile", Read)])
        .valued("--arg|--argjson|--indent"),
    uses("sort|iconv|base64", Each(Read)).files(&[("-o|--output", Overwrite)]),
    uses(
        "cat|tac|head|tail|less|more|bat|batcat|nl|od|xxd|hexdump|strings|cut|paste|uniq|rev|fold|column|zcat",
        Each(Read),
    ),
    uses("diff|sdiff|comm|colordiff|delta", Each(Read)).valued("-x|-I|--exclude|--label"),
    uses("tr|redis-cli", Names),
    // Writing
    uses("tee -a|--append", Each(Edit)),
    uses("tee|sponge", Each(Overwrite)),
    uses("truncate", Each(Overwrite)).valued("-s|-r|--size|--reference"),
    uses("vi|vim|nvim|nano|emacs|ed|ex|sudoedit|dos2unix", Each(Edit)).valued("-c"),
    uses("dd", Keyed),
    // Deleting
    uses("rm -r|-R|--recursive", Each(DeleteTree)),
    uses("rimraf|del-cli|shred|srm|wipe", Each(DeleteTree)).valued("-n|-s|--iterations|--size"),
    uses("rm|unlink|trash|trash-put", Each(Delete)),
    // Copying, archiving and sending
    uses("mv", Transfer(Move)).valued("-t|--target-directory"),
    uses("install -d", Names),
    uses("cp -n|--no-clobber|--update=none", Addition),
    uses("cp|ln|install|ditto", Transfer(Copy)).valued("-t|-m|-o|-g|--target-directory"),
    uses("rsync -n|--dry-run|--list-only", Names),
    uses("rsync --del|--delete*", Mirror).valued(RSYNC_OPTIONS),
    uses("rsync", Transfer(Copy)).valued(RSYNC_OPTIONS),
    uses("scp|sftp", Transfer(Copy)).valued("-i|-P|-o|-F|-J"),
    uses("mirror", Each(Copy)).valued("-x|-X|--exclude*"),
    uses("docker|podman|kubectl|oc|gsutil cp", Transfer(Copy)).valued("-n|-c|--namespace|--container"),
    uses("aws|gcloud s3|storage cp|mv|sync|rsync", Transfer(Copy)).valued(CLOUD_OPTIONS),
    uses("rclone copy|copyto|sync|move", Transfer(Copy)).valued(CLOUD_OPTIONS),
    uses("tar|bsdtar|gtar --remove-files", Each(DeleteTree)).valued("-f|-C|--file|--exclude"),
    uses("tar|bsdtar|gtar -x|--extract !-O|--to-stdout", Names).files(&[("-C|--directory", Edit)]),
    uses("tar|bsdtar|gtar x* !-O|--to-stdout", Names).files(&[("-C|--directory", Edit)]),
    uses("tar|bsdtar|gtar", Each(Copy)).valued("-f|-X|--file|--exclude|--exclude-from").folder("-C|--directory"),
    uses("zip", Before(Copy, "-x|--exclude")),
    uses("7z|7za|gzip|bzip2|xz|zstd|gpg|age", Each(Copy)).valued("-x|-i|--exclude|--recipient|--import"),
    uses("curl", Names).files(&[("-T|--upload-file", Copy), ("-o|--output", Overwrite)]),
    uses("gh api", Names).files(&[("--input", Copy)]),
    uses("wget", Names).files(&[("--post-file|--body-file", Copy), ("-O|--output-document", Overwrite)]),
    uses("openssl rsa|pkey|ec|pkcs8|pkcs12|enc|base64|aes* !-pubout|-pubin|-check|-modulus|-nokeys|-export", Names)
        .files(&[("-in", Read)]),
    uses("openssl", Names),
    uses("mail|mailx|mutt", Names).files(&[("-a|-A|--attach", Copy)]),
    // Permissions
    uses("chmod|chown|chgrp|chattr|setfacl -R|--recursive", Each(SetTreePermissions)),
    uses("chmod|chown|chgrp|chattr|setfacl", Each(SetPermissions)),
];
