//! How each desktop shows a notification. The text travels as arguments or variables, and never as code.

use std::env;
use std::path::{Path, PathBuf};

/// One way to show a notification.
pub struct Notifier {
    pub program: &'static str,
    pub arguments: Vec<String>,
    pub variables: Vec<(&'static str, String)>,
    /// Whether it can run confined. The others hand their work to a part of the system that no sandbox of ours reaches.
    pub needs_only_bus: bool,
}

/// What a notifier needs from our environment to find the desktop.
pub const DESKTOP_VARIABLES: [&str; 6] =
    ["DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR", "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "WSL_INTEROP"];

const APPLE_SCRIPT: &str = "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run";

const WINDOWS_TOAST: &str = "\
$manager = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications, ContentType = WindowsRuntime]; \
$toast = $manager::GetTemplateContent('ToastText02'); $lines = $toast.GetElementsByTagName('text'); \
$lines.Item(0).InnerText = $env:HOOKCELL_TITLE; $lines.Item(1).InnerText = $env:HOOKCELL_BODY; \
$manager::CreateToastNotifier('{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\\WindowsPowerShell\\v1.0\\powershell.exe')\
.Show([Windows.UI.Notifications.ToastNotification]::new($toast))";

/// The ways to try, best first. Windows' PowerShell is on the path only under WSL.
pub fn notifiers(title: &str, body: &str) -> Vec<Notifier> {
    let notifier = |program, arguments: &[&str], variables| Notifier {
        program,
        arguments: arguments.iter().map(|&argument| argument.into()).collect(),
        variables,
        needs_only_bus: program == "notify-send",
    };
    if cfg!(target_os = "macos") {
        return vec![notifier("osascript", &["-e", APPLE_SCRIPT, "--", title, body], vec![])];
    }
    let shared = "HOOKCELL_TITLE:HOOKCELL_BODY";
    let for_windows = vec![("HOOKCELL_TITLE", title.into()), ("HOOKCELL_BODY", body.into()), ("WSLENV", shared.into())];
    // `notify-send` reads backslash escapes in a body, and the desktop then reads markup.
    let escaped = body.replace('\\', "\\\\").replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    vec![
        notifier("powershell.exe", &["-NoProfile", "-NonInteractive", "-Command", WINDOWS_TOAST], for_windows),
        notifier("notify-send", &["--app-name=hookcell", "--", title, &escaped], vec![]),
    ]
}

/// The sockets at which the session bus may be: paths, or `@` and an abstract name.
pub fn session_buses() -> Vec<PathBuf> {
    let addresses = env::var("DBUS_SESSION_BUS_ADDRESS").unwrap_or_default();
    let socket = |setting: &str| {
        let (key, value) = setting.trim_start_matches("unix:").split_once('=')?;
        let value = percent_encoding::percent_decode_str(value).decode_utf8_lossy();
        match key {
            "path" => Some(PathBuf::from(&*value)),
            "abstract" => Some(format!("@{value}").into()),
            _ => None,
        }
    };
    let by_default = env::var_os("XDG_RUNTIME_DIR").map(|folder| Path::new(&folder).join("bus"));
    addresses.split([';', ',']).filter_map(socket).chain(by_default).collect()
}
