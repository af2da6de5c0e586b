// Package ci tells whether this is a CI job, as Vitest does.
package ci

import "slices"

// variables are those by which Vitest knows a service that may not set CI.
var variables = []string{
	"CI", "AC_APPCIRCLE", "APPCENTER_BUILD_ID", "APPVEYOR", "AWS_APP_ID", "BITBUCKET_COMMIT", "BITRISE_IO",
	"BUDDY_WORKSPACE_ID", "BUILDKITE", "CF_BUILD_ID", "CF_PAGES", "CIRCLECI", "CIRRUS_CI", "CI_MERGE_REQUEST_ID", "CLEAVR",
	"CLOUD_RUN_JOB", "CODEBUILD_BUILD_ARN", "CODESPHERE_APP_ID", "DENO_DEPLOY", "DENO_DEPLOYMENT_ID", "DRONE",
	"DRONE_BUILD_EVENT", "DSARI", "EO_PAGES_CI", "FIREBASE_APP_HOSTING", "GITHUB_ACTIONS", "GITLAB_CI",
	"GO_PIPELINE_LABEL", "HUDSON_URL", "INPUT_AZURE_STATIC_WEB_APPS_API_TOKEN", "JENKINS_URL", "K_SERVICE", "LAYERCI",
	"MAGNUM", "NETLIFY", "NEVERCODE", "NOW_BUILDER", "RAILWAY_PROJECT_ID", "RAILWAY_SERVICE_ID", "RENDER", "SAILCI",
	"SCREWDRIVER", "SEMAPHORE", "SHIPPABLE", "STACKBLITZ", "STORMKIT", "STRIDER", "SYSTEM_TEAMFOUNDATIONCOLLECTIONURI",
	"TDDIUM", "TEAMCITY_VERSION", "TRAVIS", "WORKERS_CI", "ZEABUR", "bamboo_planKey",
}

// Detect reports whether the variables are those of a CI job.
func Detect(getenv func(name string) string) bool {
	return slices.ContainsFunc(variables, func(name string) bool { return getenv(name) != "" })
}
