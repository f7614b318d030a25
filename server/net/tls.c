#include "server/net/tls.h"

#include <errno.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <string.h>

static FILE *open_pem(const char *flag, const char *path, sc_error *err) {
    FILE *file = fopen(path, "r");
    if (!file) sc_error_set(err, "cannot read %s %s: %s", flag, path, strerror(errno));
    return file;
}

static bool check_key(X509 *certificate, const char *path, sc_error *err) {
    FILE *file = open_pem("--tls-key", path, err);
    if (!file) return false;
    char no_password[] = "";
    EVP_PKEY *key = PEM_read_PrivateKey(file, NULL, NULL, no_password);
    fclose(file);
    if (!key) return sc_fail(err, "--tls-key %s holds no PEM private key, or one with a password", path);
    bool fits = X509_check_private_key(certificate, key) == 1;
    EVP_PKEY_free(key);
    return fits || sc_fail(err, "--tls-key %s is not the key of the certificate", path);
}

/* Checks that OpenSSL accepts the whole chain, which may be truncated or have a weak key. */
static bool check_chain(const char *path, sc_error *err) {
    SSL_CTX *trial = SSL_CTX_new(TLS_server_method());
    bool good = trial && SSL_CTX_use_certificate_chain_file(trial, path) == 1;
    SSL_CTX_free(trial);
    const char *reason = ERR_reason_error_string(ERR_peek_error());
    return good || sc_fail(err, "OpenSSL refuses --tls-cert %s: %s", path, reason ? reason : "it gives no reason");
}

static bool check_files(const char *certificate_path, const char *key_path, sc_error *err) {
    if (!certificate_path || !key_path) return sc_fail(err, "--tls-cert and --tls-key go together");
    FILE *file = open_pem("--tls-cert", certificate_path, err);
    if (!file) return false;
    X509 *certificate = PEM_read_X509(file, NULL, NULL, NULL);
    fclose(file);
    if (!certificate) return sc_fail(err, "--tls-cert %s holds no PEM certificate", certificate_path);
    bool good = check_key(certificate, key_path, err);
    X509_free(certificate);
    return good && check_chain(certificate_path, err);
}

bool sc_tls_check(const char *certificate_path, const char *key_path, sc_error *err) {
    ERR_clear_error();
    bool good = check_files(certificate_path, key_path, err);
    ERR_clear_error(); /* An error left in the queue would be blamed on the next connection that reads or writes. */
    return good;
}
