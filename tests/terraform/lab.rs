//! The programs that `.ci/terraform` installs, and the emulated AWS that they talk to.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::{env, io, thread};

use regex::Regex;

/// Terraform or OpenTofu, at one version.
#[derive(Clone, Copy)]
pub struct Cli(&'static str);

pub const TERRAFORM: Cli = Cli("terraform-1.15.5/bin/terraform");
pub const TERRAFORM_1_5: Cli = Cli("terraform-1.5.7/bin/terraform");
pub const TERRAFORM_0_11: Cli = Cli("terraform-0.11.14/bin/terraform");
pub const OPENTOFU: Cli = Cli("opentofu-1.11.5/bin/tofu");

impl Cli {
    /// A command that sees none of the user's settings or credentials, and reaches only the emulator.
    pub fn command(self, emulator: &Emulator, home: &Path) -> Command {
        let mut command = Command::new(installed(self.0));
        command.env_clear().stdin(Stdio::null()).env("HOME", home).envs([
            ("PATH", "/usr/bin:/bin"),
            ("AWS_ACCESS_KEY_ID", "test"),
            ("AWS_SECRET_ACCESS_KEY", "test"),
            ("AWS_REGION", "us-east-1"),
            ("AWS_EC2_METADATA_DISABLED", "true"),
            ("AWS_ENDPOINT_URL", &emulator.url),
            // A service that `Provider::settings` forgets fails here, and never reaches AWS.
            ("HTTP_PROXY", &emulator.url),
            ("HTTPS_PROXY", &emulator.url),
            ("CHECKPOINT_DISABLE", "1"),
            ("TF_IN_AUTOMATION", "1"),
            // A quarter of the time goes to collecting garbage while the provider's schema loads.
            ("GOGC", "400"),
        ]);
        command
    }
}

/// The AWS provider, at one version.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Provider {
    pub major: u32,
    minor_and_patch: &'static str,
}

pub const AWS_2: Provider = Provider { major: 2, minor_and_patch: "70.0" };
pub const AWS_3: Provider = Provider { major: 3, minor_and_patch: "74.1" };
pub const AWS_4: Provider = Provider { major: 4, minor_and_patch: "67.0" };
pub const AWS_5: Provider = Provider { major: 5, minor_and_patch: "100.0" };
pub const AWS_6: Provider = Provider { major: 6, minor_and_patch: "46.0" };

/// Providers before 5 do not read `AWS_ENDPOINT_URL`.
const SERVICES: &str = "acm apigateway ec2 ecs elb guardduty iam kms lambda redshift route53 s3 secretsmanager sts";

impl Provider {
    pub fn plugin_dir(self) -> PathBuf {
        installed(&format!("plugins-{}.{}", self.major, self.minor_and_patch))
    }

    /// The lines that point a `provider` block at the emulator.
    pub fn settings(self, emulator: &Emulator) -> String {
        let mut flags = vec!["skip_credentials_validation", "skip_metadata_api_check", "skip_requesting_account_id"];
        flags.extend(match self.major {
            ..4 => &["s3_force_path_style", "skip_get_ec2_platforms"][..],
            _ => &["s3_use_path_style"],
        });
        let mut lines: Vec<_> = flags.iter().map(|flag| format!("{flag} = true")).collect();
        lines.extend(["max_retries = 4".into(), "endpoints {".into()]);
        lines.extend(SERVICES.split(' ').map(|service| format!("{service} = \"{}\"", emulator.url)));
        lines.join("\n") + "\n}"
    }
}

/// An empty AWS account of its own: moto, on a free loopback port.
pub struct Emulator {
    pub url: String,
    server: Child,
}

impl Emulator {
    pub fn start() -> Self {
        let mut server = Command::new(installed("python/bin/moto_server"))
            .args(["--host", "127.0.0.1", "--port", "0"])
            .env("MOTO_EC2_LOAD_DEFAULT_AMIS", "false")
            .env("MOTO_ACM_VALIDATION_WAIT", "0")
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .expect("moto starts");
        let mut log = BufReader::new(server.stderr.take().expect("the log is piped"));
        let address = Regex::new(r"http://127\.0\.0\.1:\d+").unwrap();
        let url = (&mut log).lines().map_while(Result::ok).find_map(|line| Some(address.find(&line)?.as_str().into()));
        // The server would stall on a full pipe.
        thread::spawn(move || io::copy(&mut log, &mut io::sink()));
        let emulator = Self { url: url.expect("moto tells its address"), server };
        emulator.configure(r#"{"lambda": {"use_docker": false}}"#).expect("moto takes its settings");
        emulator
    }

    fn configure(&self, json: &str) -> io::Result<()> {
        let mut stream = TcpStream::connect(self.url.trim_start_matches("http://"))?;
        let headers = format!("Content-Type: application/json\r\nContent-Length: {}", json.len());
        write!(stream, "POST /moto-api/config HTTP/1.0\r\n{headers}\r\n\r\n{json}")?;
        let answer = io::read_to_string(stream)?;
        if answer.contains(json.trim_matches(['{', '}'])) { Ok(()) } else { Err(io::Error::other(answer)) }
    }
}

impl Drop for Emulator {
    fn drop(&mut self) {
        let _ = self.server.kill().and_then(|()| self.server.wait());
    }
}

pub fn installed(path: &str) -> PathBuf {
    let default = || env::home_dir().expect("a home folder").join(".cache/tffix-lab");
    let path = env::var_os("TFFIX_LAB").map_or_else(default, PathBuf::from).join(path);
    assert!(path.exists(), "{} is missing: run .ci/terraform, which installs it", path.display());
    path
}
