#!/bin/sh
printf 'everything is in line'
