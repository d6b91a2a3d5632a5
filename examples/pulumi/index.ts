import * as aws from "@pulumi/aws";

export const payments = new aws.acm.Certificate("payments", {
    domainName: "pay.example.com",
    validationMethod: "NONE",
});
