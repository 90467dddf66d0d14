"""Secrets where they turn up, and lines that only look like them. Model-labelled, and made at run time.

In a line, «KIND LENGTH PREFIX» is the secret. A prefix is cut by a + so that no scanner takes it for real.
The rules have been fitted to these lines, so a fair score needs new ones.
"""

import re
import string

ALPHABETS = {
    "b62": string.ascii_letters + string.digits,
    "url": string.ascii_letters + string.digits + "-_",
    "b64": string.ascii_letters + string.digits + "+/",
    "letters": string.ascii_letters,
    "lower": string.ascii_lowercase,
    "hex": "0123456789abcdef",
    "b36": string.ascii_lowercase + string.digits,
    "caps": string.ascii_uppercase + "234567",
    "manager": string.ascii_letters + string.digits + "!@#%^&*",  # as a password manager makes them
}
WORDS = ["winter", "Maple", "tiger", "Harbour", "coffee", "Violet", "rocket"]

SECRETS = r"""
export ANTHROPIC_API_KEY=«url 95 sk+-ant-api03-»
openai.AuthenticationError: Incorrect API key provided: «url 120 sk+-proj-»
OPENROUTER=«hex 64 sk+-or-v1-»
client = Groq("«b62 52 gs+k_»")
remote: https://oauth2:«url 20 gl+pat-»@gitlab.example/shop.git
  oauth_token: «b62 36 gh+o_»
echo «b62 82 github+_pat_» | gh auth login --with-token
//registry.example/:_authToken=«b62 36 np+m_»
password = «url 150 py+pi-AgE»
aws_access_key_id = «caps 16 AK+IA»
AWS_SECRET_ACCESS_KEY=«b64 40»
        "SecretAccessKey": "«b64 40»",
        "SessionToken": "«b64 300»"
DefaultEndpointsProtocol=https;AccountName=shop;AccountKey=«b64 86»==;EndpointSuffix=example
https://shop.blob.example/backup.tar?sv=2022-11-02&sp=r&sig=«b62 43»%3D
https://bucket.example/report.pdf?X-Amz-Expires=300&X-Amz-Signature=«hex 64»
Server=db;Database=shop;User Id=sa;Password=«human 0»;Encrypt=true
jdbc:postgresql://db:5432/shop?user=shop&password=«b62 14»
DATABASE_URL=postgres://shop:«b62 20»@db.internal:5432/shop
mongodb+srv://admin:«human 0»@cluster0.example/test
REDIS_URL=rediss://:«hex 40»@cache.example:6380
broker = "amqps://worker:«url 32»@mq.example/vhost"
      POSTGRES_PASSWORD: «human 0»
      - MYSQL_ROOT_PASSWORD=«b36 12»
      MINIO_SECRET_KEY: "«b62 40»"
spring.datasource.password=«human 0»
define('DB_PASSWORD', '«manager 16»');
'password' => '«manager 14»',
<password>«b62 16»</password>
<add key="SmtpPassword" value="«human 0»" />
SECRET_KEY = 'django-insecure-«b36 50»'
secret_key_base: «hex 128»
APP_KEY=base64:«b64 43»=
JWT_SECRET="«b64 44»"
NEXTAUTH_SECRET=«hex 32»
app.secret_key = b"«hex 48»"
const apiKey = "«url 35 AI+za»";
private static final String CLIENT_SECRET = "«url 40»";
token := "«b62 24»"
let api_key: &str = "«hex 32»";
os.environ["WANDB_API_KEY"] = "«hex 40»"
stripe.api_key = "«b62 99 sk+_live_»"
Ready! Your webhook signing secret is «hex 64 wh+sec_»
TWILIO_AUTH_TOKEN=«hex 32»
DD_API_KEY=«hex 32» DD_SITE=example bash install.sh
HEROKU_API_KEY=«uuid 0»
CLOUDFLARE_API_TOKEN=«url 40»
DISCORD_TOKEN=«url 26».«url 6».«url 38»
SLACK_BOT_TOKEN=«b62 40 xo+xb-1234-5678-»
https://hooks.slack.com/services/T0000/B0000/«b62 24»
Sentry.init({ dsn: "https://«hex 32»@o1.ingest.example/42" })
> Authorization: Bearer «url 48»
Authorization: Basic «b64 27»=
curl -H "X-Api-Key: «b36 32»" https://api.example/v1/orders
curl -H 'PRIVATE-TOKEN: «url 20»' https://git.example/api
curl -u admin:«human 0» http://localhost:9200
GET /v1/weather?q=Oslo&appid=«hex 32» HTTP/1.1
GET /callback?access_token=«url 60»&state=1 200
< Set-Cookie: sessionid=«b36 32»; HttpOnly; Path=/
{"refresh_token":"«url 64»","expires_in":3600}
{\"client_secret\": \"«b62 32»\"}
mysql -h db -u root -p«human 0» shop
PGPASSWORD=«b62 12» psql -h db shop
docker login -u ci --password «url 27 dckr+_pat_»
vault login «url 90 hv+s.»
Unseal Key 1: «b64 44»
ngrok config add-authtoken «b62 49»
kubeadm join 10.0.0.1:6443 --token «b36 6».«b36 16»
kubectl create secret generic db --from-literal=password=«human 0»
    client-key-data: «b64 400»
      "auth": "«b64 36»"
CREATE USER shop WITH PASSWORD '«human 0»';
machine api.example login ci password «b62 20»
PrivateKey = «b64 43»=
    psk="«human 0»"
otpauth://totp/shop?secret=«caps 32»&issuer=shop
master_password = "«manager 20»"
ansible_become_pass: «human 0»
SMTP_PASS=«b36 16»
ENCRYPTION_KEY=«hex 64»
PRIVATE_KEY=0x«hex 64»
Your new API key is «b62 40». Keep it safe.
The admin password is «human 0»
Generated root password: «b62 18»
TELEGRAM=7000000001:«url 35»
"private_key": "-----BEGIN PRIVATE+KEY-----\n«b64 64»\n«b64 64»\n«b64 24»\n-----END PRIVATE+KEY-----\n"
«b64 70»⏎«b64 70»⏎«b64 31»=⏎-----END OPENSSH PRIVATE+KEY-----
«b64 64»⏎«b64 64»⏎«b64 64»
@@ -9,3 +9,3 @@⏎ «b64 64»⏎-«b64 64»⏎+«b64 64»
MISTRAL_API_KEY=«b62 32»
set -gx DEEPSEEK_API_KEY «hex 32 s+k-»
$env:AZURE_OPENAI_KEY = "«hex 32»"
ENV NPM_TOKEN «uuid 0»
Environment="GRAFANA_TOKEN=«b62 32 gl+sa_»"
huggingface-cli login --token «b62 34 h+f_»
fly auth token => «url 43 fo+1_»
vercel deploy --prod --token=«b62 24»
NETLIFY_AUTH_TOKEN: «b62 36 nf+p_»
SUPABASE_SERVICE_ROLE_KEY=«url 33 ey+J».«url 120 ey+J».«url 43»
RESEND_API_KEY=«b62 24 r+e_»
mailchimp.setConfig({ apiKey: '«hex 32»-us21' })
sendgrid: «url 22 S+G.».«url 43»
ALGOLIA_ADMIN_KEY="«hex 32»"
new_relic_license_key: «hex 36»NRAL
sonar.login=«hex 40 sq+p_»
CODECOV_TOKEN="«uuid 0»"
[registry] token = "«b62 32 ci+o»"
:rubygems_api_key: «hex 48 ruby+gems_»
storePassword=«human 0»
keytool -list -keystore app.jks -storepass «human 0»
openssl pkcs12 -export -passout pass:«human 0»
ldapsearch -D cn=admin -w «human 0» -b dc=example
wget --user=ci --password=«b62 12» https://files.example/a.zip
smb://backup:«human 0»@nas.local/share
engine = create_engine("mysql+pymysql://root:«b36 10»@localhost/shop")
conn = psycopg2.connect(host="db", user="shop", password="«manager 18»")
dsn := "host=db user=shop password=«b62 16» sslmode=disable"
requests.get(url, auth=("ci", "«b62 24»"))
smtp.login("shop@example.org", "«b36 16»")
jwt.sign(payload, "«hex 64»", { expiresIn: "1h" })
Fernet(b"«url 43»=")
config :shop, secret_key_base: "«b64 64»"
val CLIENT_SECRET: String = "«url 32»"
#define WIFI_PASSWORD "«human 0»"
$db_pass = "«human 0»";
  adminPassword: "«manager 12»"
        - name: DB_PASSWORD⏎          value: "«human 0»"
  api-token: «b64 43»=
requirepass «hex 32»
rootpw «human 0»
GF_SECURITY_ADMIN_PASSWORD=«human 0»
RABBITMQ_DEFAULT_PASS: «b62 10»
K3S_TOKEN=K10«hex 64»::server:«hex 32»
tailscale up --authkey «b62 30 ts+key-auth-»
./config.sh --url https://git.example/shop --token «caps 29»
cloudflared service install «b62 180 ey+J»
aws configure set aws_secret_access_key «b64 40»
  "password": "«b62 3»8Q~«url 34»",
"client_secret":"«url 28 GOC+SPX-»"
x-goog-api-key: «url 35 AI+za»
Ocp-Apim-Subscription-Key: «hex 32»
Cookie: _shop_session=«b62 64»; theme=dark
Proxy-Authorization: Basic «b64 31»=
Authorization: Token «hex 40»
wss://stream.example/v2?apikey=«b36 24»
https://mainnet.rpc.example/v3/«hex 32»
https://discord.com/api/webhooks/1200000000000000000/«url 68»
http://127.0.0.1:8888/lab?token=«hex 48»
DEBUG settings={'user': 'shop', 'passwd': '«human 0»'}
Config(api_token='«b62 40»', retries=3)
level=info msg="signed in" accessToken=«url 80»
Root Token: «b62 24 hv+s.»
Temporary password: «manager 12»
I set the key to `«b62 48»` in your .env file.
+STRIPE_SECRET=«b62 24 sk+_test_»
COHERE_API_KEY=«b62 40»
export TOGETHER_API_KEY='«hex 64»'
ELEVENLABS_KEY=«hex 48 s+k_»
pinecone.init(api_key="«uuid 0»", environment="eu")
LANGSMITH_API_KEY="«hex 32 lsv2+_pt_»_«hex 10»"
new Anthropic({ apiKey: "«url 93 sk+-ant-api03-»" })
"env": { "BRAVE_API_KEY": "«url 28 BS+A»" }
"NOTION_TOKEN": "«b62 46 nt+n_»",
FIGMA_ACCESS_TOKEN=«url 40 fig+d_»
AIRTABLE_PAT=«b62 14 pa+t».«hex 64»
CLERK_SECRET_KEY=«b62 42 sk+_test_»
AUTH_GITHUB_SECRET=«hex 40»
SENTRY_AUTH_TOKEN=«b64 120 sntry+s_»
POSTMARK_SERVER_TOKEN=«uuid 0»
mapboxgl.accessToken = '«b62 60 sk+.eyJ».«url 22»';
DIRECT_URL="postgresql://owner:«b62 12 np+g_»@ep-1.example/db?sslmode=require"
CELERY_BROKER_URL=redis://default:«b62 32»@cache:6379/0
MAIL_URL=smtps://shop%40example.org:«b36 16»@smtp.example:465
HTTPS_PROXY=http://ci:«human 0»@proxy.internal:3128
	url = https://x-access-token:«b62 36 gh+s_»@git.example/shop.git
	extraheader = AUTHORIZATION: basic «b64 74»==
pip install --index-url https://__token__:«url 40»@pkgs.example/simple shop
aws_session_token = «b64 400»
  secret_key = "«b64 40»"
  + admin_password = "«manager 16»"
export TF_VAR_db_password=«b62 20»
export ARM_CLIENT_SECRET="«b62 5»~«url 34»"
DIGITALOCEAN_ACCESS_TOKEN=«hex 64 dop+_v1_»
HCLOUD_TOKEN=«b62 64»
RESTIC_PASSWORD=«human 0» restic snapshots
BORG_PASSPHRASE='«human 0»'
pass = «url 38»
helm install db chart --set auth.postgresPassword=«b62 14»
docker run -e "MSSQL_SA_PASSWORD=«human 0»" -p 1433:1433 db
sqlcmd -S localhost -U sa -P '«human 0»'
mongosh --username root --password «b62 16»
echo 'deploy:«human 0»' | sudo chpasswd
ALTER USER 'shop'@'%' IDENTIFIED BY '«b62 14»';
gh secret set DEPLOY_KEY --body "«b62 40»"
heroku config:set SESSION_SECRET=«hex 64»
    token: «url 36 ey+J».«url 300 ey+J».«url 342»
  password: «b64 22»==
PresharedKey = «b64 43»=
wpa_passphrase=«human 0»
sasl.jaas.config=PlainLoginModule required username="shop" password="«b64 64»";
<Resource name="jdbc/shop" username="shop" password="«human 0»"/>
"ClientSecret": "«b62 40»",
Endpoint=sb://shop.example/;SharedAccessKeyName=send;SharedAccessKey=«b64 43»=
static let apiSecret = "«hex 40»"
const char *api_token = "«b62 32»";
@Value("${jwt.secret:«b62 44»}")
secret = os.getenv("SIGNING_SECRET", "«hex 32»")
headers = {"Authorization": "Bearer «hex 64»"}
req.Header.Set("X-Auth-Token", "«hex 32»")
await page.fill('#password', '«human 0»');
POST /oauth/token grant_type=client_credentials&client_id=shop&client_secret=«url 43»
https://shop.example/reset?token=«url 43»
https://fn.example/api/hook?code=«url 54»==
{"level":"debug","headers":{"x-api-key":"«b62 40»"}}
Error: invalid token "«b62 36»" for user ci
│ Secret key │ «b62 40» │
service_role key: «url 33 ey+J».«url 90 ey+J».«url 43»
Password for the elastic user: «url 20»
Log in as admin / «human 0»
I changed the password to `«b62 16»` for you.
* **Secret:** `«hex 64»`
mysql://shop:«manager 16»@db/shop
sql.Open("mysql", "shop:«manager 14»@tcp(db)/shop")
echo '«b62 14»' | sudo -S apt update
key = os.getenv("APP_SECRET", "«b36 12»")
""".strip("\n").split("\n")

ORDINARY = r"""
commit «hex 40»
index «hex 7»..«hex 7» 100644
    "integrity": "sha512-«b64 86»==",
example.org/x/text v0.14.0 h1:«b64 43»=
    --hash=sha256:«hex 64»
checksum = "«hex 64»"
Digest: sha256:«hex 64»
request_id=«uuid 0» status=200
      - uses: actions/checkout@«hex 40»
dist/assets/index-«url 8».js   143.21 kB
pod/shop-«hex 9»-«b36 5» restarted
ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI«b64 43» me@desk
Host key fingerprint is SHA256:«b64 43»
background: url(data:image/png;base64,«b64 200»);
ETag: "«hex 32»"
const token = await getToken(request);
password = request.form["password"]
if (!user.passwordHash) throw new Error("no password set");
GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}
api_key = os.environ.get("API_KEY")
POSTGRES_PASSWORD_FILE: /run/secrets/db
password: ${DB_PASSWORD}
password = var.db_password
<input type="password" name="password" autocomplete="current-password">
<li key={item.id}>{item.name}</li>
token_type: "bearer"
secretName: shop-tls
primary_key=True, index=True
max_tokens=4096, temperature=0.2
headers["Authorization"] = f"Bearer {token}"
func (s *Server) refreshToken(ctx context.Context, key string) error {
let key: [u8; 32] = derive_key(&password, &salt)?;
cache_key = "user:profile:v2"
ssh-keygen -t ed25519 -f ~/.ssh/id_ed25519
docker run -p 8080:80 -e PASSWORD nginx:1.27
12 passed, 1 skipped in 0.42s
PASS src/components/LoginForm.test.tsx
def test_reset_password_sends_one_email_within_24_hours(client):
class AbstractOAuth2AuthenticationProcessingFilter extends Base {
Enter your password: then press Return.
""".strip("\n").split("\n")


def _made(kind, length, random):
    if kind == "human":
        return "".join(random.sample(WORDS, 2)) + str(random.randrange(100)) + random.choice(["", "!"])
    if kind == "uuid":
        return "-".join(_made("hex", size, random) for size in (8, 4, 4, 4, 12))
    return "".join(random.choices(ALPHABETS[kind], k=length))


def fill(line, random):
    """The line, and the random parts in it."""
    parts = []

    def part(found):
        parts.append(_made(found[1], int(found[2]), random))
        return found[3].replace("+", "") + parts[-1]

    line = line.replace("⏎", "\n").replace("PRIVATE+KEY", "PRIVATE KEY")
    return re.sub(r"«(\w+) (\d+) ?([^»]*)»", part, line), parts
